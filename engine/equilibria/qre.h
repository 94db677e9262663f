// Logit quantal response equilibria (McKelvey and Palfrey, 1995 and 1998), in agent form: at each
// infoset an action is played in proportion to exp(lambda times its value, given the infoset).
// The principal branch is the curve of them that begins with uniform play at lambda = 0.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "nearnash/profile.h"

namespace nearnash {

struct QreOptions {
  // In the inverse of payoff units. Each is taken where the branch first comes to it. With neither
  // these nor `counts`, the points are the follower's own steps along the whole branch.
  std::vector<double> lambdas;
  // [player][sequence]: how often each action was seen. If given, lambda is estimated.
  Profile counts;
  // Where the branch, or the search for the estimate, ends.
  std::optional<double> max_lambda;
  std::optional<double> time_limit;             // In seconds.
  const std::atomic<bool>* stop = nullptr;      // Raising it ends the work.
  std::function<void(double lambda)> progress;  // Called after each step.
};

struct QrePoint {
  double lambda = 0;
  Profile profile;
  Score score;
  // How far any probability is from the logit response to the profile, by the verifier.
  double residual = 0;
  std::optional<double> log_likelihood;  // Of the counts.
};

struct QreFit {
  QrePoint point;
  // From the Fisher information, for independent observations. Only for whole counts, and a maximum
  // that lies inside the part of the branch that was followed.
  std::optional<double> standard_error;
  bool at_end = false;  // The likelihood is largest where that part ends.
};

enum class QreStop { kReached, kLost, kTimeLimit, kInterrupted };

// "reached", "lost", "time_limit" or "interrupted".
std::string_view Name(QreStop stop);

struct QreResult {
  std::vector<QrePoint> points;  // In the order asked for, without those that were not reached.
  std::optional<QreFit> fit;
  // The lambdas at which another branch crosses. Only games with ties or symmetries have them. The
  // principal branch is taken to go straight on, which keeps the symmetries.
  std::vector<double> bifurcations;
  QreStop stop = QreStop::kReached;
  double largest_lambda = 0;  // That was reached.
  size_t factorisations = 0;
  double seconds = 0;
};

// Throws InputError on options that make no sense, or a game that is too large to factorise.
QreResult Qre(const Game& game, const QreOptions& options);

}  // namespace nearnash
