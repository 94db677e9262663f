#include "io/formats/game_file.h"

#include <fmt/format.h>

#include <ostream>

#include "engine/game/exact.h"
#include "io/formats/tokens.h"
#include "io/text/output_file.h"
#include "io/text/source.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

// Puts a space between the tokens of a line.
class TokenWriter {
 public:
  explicit TokenWriter(std::ostream& out) : out_(out) {}

  TokenWriter& Word(std::string_view word) {
    if (line_.size() > 0) line_.push_back(' ');
    line_.append(word);
    return *this;
  }
  TokenWriter& Integer(uint64_t number) {
    const fmt::format_int digits(number);
    return Word({digits.data(), digits.size()});
  }
  // Gambit and OpenSpiel take a backslash as it stands, so it is doubled only where it must be.
  TokenWriter& Label(std::string_view label) {
    Word("\"");
    if (label.find('"') == label.npos && label.find('\\') == label.npos) {
      line_.append(label);
    } else {
      AppendEscaped(label);
    }
    line_.push_back('"');
    return *this;
  }
  TokenWriter& Payoffs(std::span<const Rational> payoffs) {
    for (const Rational& payoff : payoffs) Word(payoff.ToString());
    return *this;
  }
  void EndLine() {
    line_.push_back('\n');
    out_.write(line_.data(), std::ssize(line_));
    line_.clear();
  }

 private:
  void AppendEscaped(std::string_view label) {
    for (size_t at = 0; at < label.size(); ++at) {
      const std::string_view two = label.substr(at, 2);
      if (two[0] == '"' || two == "\\\\" || two == "\\\"") line_.push_back('\\');
      line_.push_back(two[0]);
    }
    if (formats::EndsInBackslash(label)) line_.push_back(' ');
  }

  std::ostream& out_;
  fmt::memory_buffer line_;
};

void WriteHeader(TokenWriter& writer, std::string_view format, const Game& game) {
  writer.Word(format).Label(game.title).Word("{");
  for (const Player& player : game.players) writer.Label(player.name);
  writer.Word("}").EndLine();
}

// OpenSpiel reads any decimal, but only fractions whose terms fit in 32 bits.
std::string Probability(const Rational& probability) {
  std::string fraction = probability.ToFraction();
  return fraction.size() <= std::string_view("1/999999999").size() ? fraction
                                                                   : probability.ToString();
}

// In full at every node, since OpenSpiel reads no shorter form.
void WriteInfoset(TokenWriter& writer, const Game& game, const ExactNumbers& numbers, Node node) {
  const Player& mover = game.mover(node);
  const Infoset& infoset = mover.infosets[node.infoset];
  writer.Integer(mover.infoset_numbers[node.infoset]).Label(mover.infoset_labels[node.infoset]);
  writer.Word("{");
  for (Index s = infoset.first; s < infoset.first + infoset.actions; ++s) {
    writer.Label(mover.action_labels[s]);
    if (node.mover == Node::kChance) writer.Word(Probability(numbers.probabilities[s]));
  }
  writer.Word("}");
}

bool ActionsAreNumbered(const Game& game) {
  for (const Player& player : game.players) {
    for (Index s = 1; s < player.sequences; ++s) {
      if (player.action_labels[s] != fmt::format_int(s).c_str()) return false;
    }
  }
  return true;
}

void WriteStrategies(TokenWriter& writer, const Game& game) {
  const bool numbered = ActionsAreNumbered(game);
  writer.Word("{");
  for (const Player& player : game.players) {
    if (numbered) {
      writer.Integer(player.sequences - 1);
      continue;
    }
    writer.Word("{");
    for (Index s = 1; s < player.sequences; ++s) writer.Label(player.action_labels[s]);
    writer.Word("}");
  }
  writer.Word("}").EndLine();
}

// The terminals in the order of an .nfg file. In the tree, the players may move in any order.
std::vector<Index> TerminalsFirstPlayerFastest(const Game& game) {
  std::vector<Index> terminals(game.terminals());
  ForEachTerminal(game, [&](size_t z, double, std::span<const Index> last) {
    size_t profile = 0;
    for (size_t i = last.size(); i-- > 0;) {
      profile = profile * (game.players[i].sequences - 1) + (last[i] - 1);
    }
    terminals[profile] = static_cast<Index>(z);
  });
  return terminals;
}

}  // namespace

void WriteEfg(std::ostream& out, const Game& game) {
  const auto numbers = ExactNumbersOf(game);
  const size_t n = game.players.size();
  TokenWriter writer(out);
  WriteHeader(writer, "EFG 2 R", game);
  writer.Label(game.comment).EndLine();
  writer.EndLine();
  size_t terminal = 0;
  for (const Node node : game.nodes) {
    if (node.mover == Node::kTerminal) {
      const auto payoffs = std::span(numbers->payoffs).subspan(terminal * n, n);
      writer.Word("t \"\"").Integer(++terminal).Word("\"\" {").Payoffs(payoffs).Word("}").EndLine();
      continue;
    }
    if (node.mover == Node::kChance) {
      writer.Word("c \"\"");
    } else {
      writer.Word("p \"\"").Integer(node.mover + 1);
    }
    WriteInfoset(writer, game, *numbers, node);
    writer.Word("0").EndLine();
  }
}

void WriteNfg(std::ostream& out, const Game& game) {
  if (!IsOneShot(game)) {
    throw InputError(
        "only a one-shot game can be written as .nfg: one without chance, in which "
        "every player moves exactly once and sees no other move; use .efg");
  }
  const auto numbers = ExactNumbersOf(game);
  const size_t n = game.players.size();
  TokenWriter writer(out);
  WriteHeader(writer, "NFG 1 R", game);
  WriteStrategies(writer, game);
  if (!game.comment.empty()) writer.Label(game.comment).EndLine();
  writer.EndLine();
  for (const size_t terminal : TerminalsFirstPlayerFastest(game)) {
    writer.Payoffs(std::span(numbers->payoffs).subspan(terminal * n, n)).EndLine();
  }
}

void CheckGamePath(const std::filesystem::path& path, bool force) {
  const std::string extension = formats::Extension(path);
  if (extension != ".efg" && extension != ".nfg") {
    throw InputError(fmt::format("{}: a game's name must end in .efg or .nfg", path.string()));
  }
  CheckOutputPath(path, force);
}

void WriteGame(const std::filesystem::path& path, bool force, const Game& game) {
  CheckGamePath(path, force);
  const auto write = formats::Extension(path) == ".efg" ? WriteEfg : WriteNfg;
  WriteFile(path, force, [&](std::ostream& out) { write(out, game); });
}

}  // namespace nearnash
