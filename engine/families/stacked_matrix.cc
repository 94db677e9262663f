// Stages of perturbed rock-paper-scissors, with a matrix of its own after every history.
//
// Each matrix M is shifted, row by row and column by column, until M q = 0 and p' M = 0 for fully
// mixed p and q. Against q every row then earns 0 in every stage, whatever came before, and so does
// every column against p. So (p, q) throughout is an equilibrium, of value 0, that reaches every
// infoset: the condition under which Sullins and Kash prove their results for trees.
#include <array>

#include "engine/families/tree.h"

namespace nearnash::games {
namespace {

constexpr std::array<std::string_view, 3> kActions{"rock", "paper", "scissors"};
constexpr double kNoise = 0.25;

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;

Vector DrawMixture(NumpyRandom& random) {
  Vector weights{random.Uniform(0.5, 1.5), random.Uniform(0.5, 1.5), random.Uniform(0.5, 1.5)};
  const double total = weights[0] + weights[1] + weights[2];
  for (double& weight : weights) weight /= total;
  return weights;
}

Matrix DrawStage(NumpyRandom& random) {
  const Vector p = DrawMixture(random);
  const Vector q = DrawMixture(random);
  Matrix matrix{{{0, -1, 1}, {1, 0, -1}, {-1, 1, 0}}};
  for (Vector& row : matrix) {
    for (double& entry : row) entry += random.Uniform(-kNoise, kNoise);
    const double value = row[0] * q[0] + row[1] * q[1] + row[2] * q[2];
    for (double& entry : row) entry -= value;
  }
  // These values average to 0 under q, so taking them out keeps M q = 0.
  for (size_t b = 0; b < kActions.size(); ++b) {
    const double value = p[0] * matrix[0][b] + p[1] * matrix[1][b] + p[2] * matrix[2][b];
    for (Vector& row : matrix) row[b] -= value;
  }
  return matrix;
}

void Play(Tree& tree, NumpyRandom& random, size_t stages, double won, std::string& shown) {
  if (stages == 0) return tree.Pay(std::array{won, -won});
  const Matrix matrix = DrawStage(random);
  tree.Decide(0, shown, kActions);
  for (size_t a = 0; a < kActions.size(); ++a) {
    tree.Decide(1, shown, kActions);
    for (size_t b = 0; b < kActions.size(); ++b) {
      const Append stage(shown, ' ', kActions[a].front(), kActions[b].front());
      Play(tree, random, stages - 1, won + matrix[a][b], shown);
    }
  }
}

Game Build(const Settings& settings) {
  Tree tree(settings, NumberedPlayers(2));
  NumpyRandom random(settings.seed);
  std::string shown = "start";
  Play(tree, random, settings.Integer("stages"), 0, shown);
  return std::move(tree).Finish();
}

}  // namespace

Definition StackedMatrix() {
  return {.family = {.name = "stacked_matrix",
                     .description = "Zero-sum stages of perturbed rock-paper-scissors",
                     .parameters = {{"stages", Kind::kInteger, "stages", "2", 1, 7}},
                     .seeded = true},
          .build = Build};
}

}  // namespace nearnash::games
