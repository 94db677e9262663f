// A game cut down to the sequences that look worth playing, as in the double-oracle method
// (McMahan, Gordon and Blum, 2003). Its equilibria are the whole game's unless another sequence
// does better.
#pragma once

#include <vector>

#include "engine/form/sequence_form.h"

namespace nearnash::solve {

// [player][sequence]: whether it is kept. Empty at first.
using Support = BySequence<bool>;

// Adds the actions that the profile plays, and those that lose at most `nearly` times what it does
// at their infoset. One that play avoids gets a single action. Returns whether any was new.
bool AddPromising(const SequenceForm& form, const Profile& profile, double nearly,
                  Support& support);

class Restriction {
 public:
  // `whole` must outlive this.
  Restriction(const SequenceForm& whole, const Support& support);

  const SequenceForm& form() const { return form_; }
  SequenceWeights Narrow(const Profile& profile) const;
  // Infosets that the kept sequences do not lead to are played as in `profile`.
  Profile Widen(const Profile& part, Profile profile) const;

 private:
  void AddSide(size_t i, const std::vector<bool>& kept, const std::vector<Index>& terminals);

  const SequenceForm& whole_;
  SequenceForm form_;
  // [player][sequence of the whole]: its own in the restriction. The only action that is left at an
  // infoset has its parent's.
  BySequence<Index> places_;
};

}  // namespace nearnash::solve
