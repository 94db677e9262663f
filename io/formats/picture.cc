#include "io/formats/picture.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <ostream>
#include <system_error>

#include "io/text/output_file.h"
#include "io/text/source.h"
#include "io/text/table.h"
#include "nearnash/error.h"

namespace nearnash {
namespace {

// Some metres of paper already, and Graphviz takes seconds.
constexpr size_t kMostDrawnNodes = 1000;
// Okabe and Ito's, which readers with any kind of colour blindness tell apart.
constexpr std::array<std::string_view, 6> kSeatColours = {"#0072b2", "#d55e00", "#009e73",
                                                          "#cc79a7", "#e69f00", "#56b4e9"};

// Graphviz would expand escapes such as \N and entities such as &lt;.
std::string DotText(std::string_view text) {
  constexpr size_t kLongest = 80;
  std::string escaped;
  for (const char c : Printable(text.substr(0, kLongest))) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c;
    if (c == '&') escaped += "amp;";
  }
  return text.size() > kLongest ? escaped + "…" : escaped;
}

std::string_view ColourOf(Index mover) {
  return mover == Node::kChance ? "#666666" : kSeatColours[mover % kSeatColours.size()];
}

std::string DotNode(const Game& game, Node node, size_t& terminal) {
  if (node.mover == Node::kTerminal) {
    const size_t n = game.players.size();
    std::vector<double> payoffs(n);
    for (size_t i = 0; i < n; ++i) {
      payoffs[i] = game.payoffs[terminal * n + i] + game.players[i].offset + 0.0;
    }
    ++terminal;
    return fmt::format("shape=plaintext, label=\"{:.6g}\"", fmt::join(payoffs, ", "));
  }
  const Player& mover = game.mover(node);
  std::string label = "chance";
  if (node.mover != Node::kChance) {
    // The number shows which nodes share an infoset, also where its label is empty or repeated.
    label = fmt::format("{} #{}", DotText(mover.name), mover.infoset_numbers[node.infoset]);
    const std::string_view knows = mover.infoset_labels[node.infoset];
    if (!knows.empty()) label += "\\n" + DotText(knows);
  }
  return fmt::format(R"(color="{0}", fontcolor="{0}", label="{1}")", ColourOf(node.mover), label);
}

std::string DotEdge(const Game& game, const Profile* profile, Index mover, Index sequence) {
  const bool chance = mover == Node::kChance;
  const std::string action =
      DotText((chance ? game.chance : game.players[mover]).action_labels[sequence]);
  if (!chance && profile == nullptr) {
    return fmt::format(R"(color="{}", label="{}")", ColourOf(mover), action);
  }
  const double probability = chance ? game.probabilities[sequence] : (*profile)[mover][sequence];
  // A solver leaves traces on actions that are not played, which three decimals do not show.
  constexpr double kTrace = 0.0005;
  if (!chance && probability < kTrace) {
    return fmt::format(R"(color="#bbbbbb", fontcolor="#999999", label="{}{}")", action,
                       probability > 0 ? " (≈0)" : "");
  }
  return fmt::format("color=\"{}\", penwidth={:.2f}, label=\"{} ({:.3g})\"", ColourOf(mover),
                     chance ? 1 : 1 + 2 * probability, action, probability);
}

void CheckCall(bool succeeded, int error) {
  if (!succeeded) throw std::system_error(error, std::generic_category(), "cannot run dot");
}

}  // namespace

std::string DrawTree(const Game& game, const Profile* profile) {
  if (game.nodes.size() > kMostDrawnNodes) {
    throw InputError(
        fmt::format("the tree is too large to draw: it has {} nodes, and the limit is {}",
                    game.nodes.size(), kMostDrawnNodes));
  }
  std::string dot = fmt::format(
      "digraph {{\n"
      "  graph [rankdir=LR, ordering=out, nodesep=0.15, ranksep=0.3, labelloc=t, "
      "fontname=Helvetica, label=\"{}\"]\n"
      "  node [shape=box, style=rounded, height=0, width=0, margin=\"0.07,0.04\", "
      "fontname=Helvetica, fontsize=10]\n"
      "  edge [arrowhead=none, fontname=Helvetica, fontsize=10]\n",
      DotText(game.title));
  struct Branch {
    size_t from;
    Index mover, sequence;
  };
  std::vector<Branch> waiting;  // The next node's is the last.
  for (size_t at = 0, terminal = 0; at < game.nodes.size(); ++at) {
    const Node node = game.nodes[at];
    dot += fmt::format("  n{} [{}]\n", at, DotNode(game, node, terminal));
    if (!waiting.empty()) {
      const auto [from, mover, sequence] = waiting.back();
      waiting.pop_back();
      dot += fmt::format("  n{} -> n{} [{}]\n", from, at, DotEdge(game, profile, mover, sequence));
    }
    if (node.mover == Node::kTerminal) continue;
    const Infoset& infoset = game.mover(node).infosets[node.infoset];
    for (Index a = infoset.actions; a-- > 0;)
      waiting.push_back({at, node.mover, infoset.first + a});
  }
  return dot + "}\n";
}

std::string RenderPicture(std::string_view drawing, std::string_view format) {
  if (format == "dot") return std::string(drawing);
  if (format != "svg" && format != "pdf" && format != "png") {
    throw InputError("a picture's name must end in .svg, .pdf, .png or .dot");
  }
  // Files and not pipes, so that neither side can wait for the other.
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> in(std::tmpfile(), close);
  const std::unique_ptr<std::FILE, decltype(close)> out(std::tmpfile(), close);
  CheckCall(in && out, errno);
  const ssize_t written = pwrite(fileno(in.get()), drawing.data(), drawing.size(), 0);
  CheckCall(written == std::ssize(drawing), errno);

  std::string program = "dot";
  std::string option = fmt::format("-T{}", format);
  const std::array<char*, 3> arguments = {program.data(), option.data(), nullptr};
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, fileno(in.get()), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, fileno(out.get()), STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, "dot", &streams, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error == ENOENT)
    throw InputError("Graphviz's dot is not installed; install it, or write .dot");
  CheckCall(error == 0, error);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) CheckCall(errno == EINTR, errno);
  if (status != 0) throw std::runtime_error("Graphviz's dot failed");
  return formats::ReadBytes(fmt::format("/dev/fd/{}", fileno(out.get())));
}

void WritePicture(const std::filesystem::path& path, bool force, std::string_view drawing) {
  CheckOutputPath(path, force);
  const std::string picture = RenderPicture(drawing, formats::Extension(path).erase(0, 1));
  WriteFile(path, force, [&](std::ostream& out) { out << picture; });
}

}  // namespace nearnash
