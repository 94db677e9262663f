// The answer to one hold'em spot, in an HDF5 file. docs/holdem.md describes the layout.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/holdem/answer.h"
#include "engine/holdem/spot_learner.h"
#include "nearnash/instance.h"

namespace nearnash {

// What an answer is of, and how it came about.
struct AnswerHeader {
  Instance instance;  // With its text.
  std::shared_ptr<const holdem::Spot> spot;
  std::string solver;
  holdem::LearnerOptions learning;
  uint64_t iterations = 0;
  double exploitability = 0;  // As a share of the pot.
};

struct SpotAnswer : AnswerHeader {
  std::shared_ptr<const holdem::Answer> answer;
};

// False for any other file, a grid's results included.
bool IsAnswerFile(const std::filesystem::path& path);
// Also true of any .h5, so that a damaged answer is refused as one and not read as a profile.
bool NamesAnswer(const std::filesystem::path& path);

// These throw InputError for a file that is no answer or is damaged, or that would not fit.
AnswerHeader ReadAnswerHeader(const std::filesystem::path& path);
SpotAnswer ReadAnswer(const std::filesystem::path& path);
// Into a new learner with the header's spot, solver and options.
void RestoreLearner(const std::filesystem::path& path, holdem::SpotLearner& learner);

// With all that the learner needs to go on. The path never holds half a file.
void WriteAnswer(const std::filesystem::path& path, bool force, const SpotAnswer& stored,
                 holdem::SpotLearner& learner);

}  // namespace nearnash
