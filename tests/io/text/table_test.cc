#include "io/text/table.h"

#include <doctest/doctest.h>

#include <cmath>
#include <sstream>

#include "nearnash/error.h"

namespace nearnash {
namespace {

std::string Rendered(const Table& table, TableFormat format) {
  std::ostringstream out;
  WriteTable(out, table, format);
  return out.str();
}

// The one row of a table that holds just this text.
std::string RenderedText(const std::string& text, TableFormat format) {
  const std::string all = Rendered({.columns = {"a"}, .rows = {{text}}}, format);
  const size_t header = format == TableFormat::kMarkdown ? all.find('\n') + 1 : 0;
  return all.substr(all.find('\n', header) + 1);
}

Table Sample() {
  Table table{"t", "Title", {"A note."}, {"solver", "runs", {"share", Digits::kPercent}, "ok"}};
  table.Add({"rm+_alt_w1", 12, 1.0 / 3, true});
  table.Add({"日本é", -3, double{NAN}, false});
  return table;
}

TEST_CASE("a table in each format") {
  CHECK(Rendered(Sample(), TableFormat::kText) ==
        "Title\n"
        "solver      runs  share   ok\n"
        "rm+_alt_w1    12  33.3%  yes\n"
        "日本é         -3      -   no\n"
        "A note.\n");
  CHECK(Rendered(Sample(), TableFormat::kMarkdown) ==
        "### Title\n\n"
        "| solver     | runs | share |  ok |\n"
        "| ---------- | ---: | ----: | --: |\n"
        "| rm+_alt_w1 |   12 | 33.3% | yes |\n"
        "| 日本é      |   -3 |     - |  no |\n"
        "\nA note.\n");
  CHECK(Rendered(Sample(), TableFormat::kCsv) ==
        "solver,runs,share,ok\nrm+_alt_w1,12,0.3333333333333333,true\n日本é,-3,,false\n");
  CHECK(
      Rendered(Sample(), TableFormat::kJson)
          .ends_with("{\"solver\": \"日本é\", \"runs\": -3, \"share\": null, \"ok\": false}]}\n"));
  CHECK_THROWS_AS(ParseTableFormat("xml"), InputError);
  CHECK_THROWS_AS(Sample().Add({1}), std::logic_error);
}

TEST_CASE("a combining accent takes no room in its column") {
  const Table table{.columns = {"name", "n"}, .rows = {{"Zoe\u0308", 1}, {"Zoe", 2}}};
  CHECK(Rendered(table, TableFormat::kText) == "name   n\nZoe\u0308    1\nZoe    2\n");
}

TEST_CASE("text stays text") {
  CHECK(RenderedText("=1+1", TableFormat::kCsv) == "'=1+1\n");
  CHECK(RenderedText(" @a,\"b\"\n", TableFormat::kCsv) == "\"' @a,\"\"b\"\"\n\"\n");
  CHECK(RenderedText("a|b <i> _c_", TableFormat::kMarkdown) == "| a\\|b \\<i\\> \\_c\\_ |\n");
  CHECK(RenderedText("\x1b[2J\n\u009b", TableFormat::kText) == "\\x1b[2J\\x0a\\x9b\n");
  CHECK(RenderedText("\"\\\n\xff\xe2x", TableFormat::kJson) ==
        "  {\"a\": \"\\\"\\\\\\u000a\uFFFD\uFFFDx\"}]}\n");
}

TEST_CASE("the spreadsheet guard can be undone") {
  for (const char* text : {"", "'", "'a", "=1", "'=1", "''-1", " +", "\tx", "rm+", "a=b"}) {
    CHECK(UnguardFormula(GuardFormula(text)) == text);
  }
  CHECK(GuardFormula("pcfr+_alt_w2") == "pcfr+_alt_w2");
}

}  // namespace
}  // namespace nearnash
