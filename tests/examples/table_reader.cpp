#include <string>
#include <vector>

#include "logistic/binary_data.hpp"
#include "support/catch.hpp"
#include "table/table.hpp"

namespace {

using examples::TableOptions;
using Names = std::vector<std::string>;

examples::BinaryData read(const std::string& text, const TableOptions& options = {},
                          const std::string& label = "", const Names& ignored = {}) {
  return examples::make_binary_data(examples::parse_table(text, options), {label, ignored});
}

void check_is_sample(const examples::BinaryData& data) {
  REQUIRE(data.features.rows() == 3);
  REQUIRE(data.features.cols() == 2);
  CHECK(data.features == Eigen::MatrixXd{{1.5, 2}, {-3, 0.25}, {1200, 6}});
  CHECK(data.labels.signs.matrix() == Eigen::Vector3d(1, -1, 1));
}

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  const std::string text = GENERATE(
      as<std::string>{},                                                //
      "a,b,y\n1.5,2,1\n-3,0.25,0\n1200,6,1\n",                          //
      "a;b;y\n1.5;2;1\n-3;0.25;0\n1200;6;1\n",                          //
      "a\tb\ty\n1.5\t2\t1\n-3\t0.25\t0\n1200\t6\t1\n",                  //
      "a;b;y\n1,5;2;1\n-3;0,25;0\n1200;6;1\n",                          // decimal commas
      "a,b,y\n\"1,5\",2,1\n-3,\"0,25\",0\n1200,6,1\n",                  // and in quotes
      "a,b,y\r\n1.5,2,1\r\n-3,0.25,0\r1200,6,1",                        // line ends
      "\xEF\xBB\xBF\"a\",b,y\n1.5,2,1\n-3,0.25,0\n1200,6,1\n",          // byte-order mark
      "\na,b,y\n1.5,2,1\n  \n-3,0.25,0\n,,\n1200,6,1\n\n",              // empty rows
      "a , b , y\n 1.5 , \" 2 \", 1\n-3, .25, 0.0\n+1.2E3, 6., 1.0\n",  // spellings
      "a,b,y,\n1.5,2,1,\n-3,0.25,0,\n1200,6,1,\n",                      // trailing separator
      "a,,b,y\n1.5,,2,1\n-3,,0.25,0\n1200,,6,1\n",                      // empty column
      ",a,b,y\n0,1.5,2,1\n1,-3,0.25,0\n2,1200,6,1\n",                   // row names
      "Trial 7, final\n\na,b,y\n1.5,2,1\n-3,0.25,0\n1200,6,1\n",        // title
      "Trial;;\na;b;y\n1.5;2;1\n-3;0.25;0\n1200;6;1\n",                 // padded title
      "a,b,y\n1.5,2,Yes\n-3,0.25,no\n1200,6,yes\n",                     // words as labels
      "a,b,y\n1.5,2,\"x;1;2\"\n-3,0.25,\"w;1;2\"\n1200,6,\"x;1;2\"\n",  // another separator
      "a,b,y\n1.5,2,10\n-3,0.25,9\n1200,6,10\n");                       // ordered by value
  CAPTURE(text);
  const auto data = read(text);
  check_is_sample(data);
  CHECK(data.feature_names == Names{"a", "b"});
  CHECK(data.label_name == "y");
}

TEST_CASE("a table without a header keeps its first row") {
  const auto data = read(GENERATE(as<std::string>{}, "1.5,2,1\n-3,0.25,0\n1200,6,1\n",
                                  "1,5;2;yes\n-3;0,25;no\n1200;6;yes\n",
                                  "Trial\n1.5,2,1\n-3,0.25,0\n1200,6,1\n"));
  check_is_sample(data);
  CHECK(data.feature_names == Names{"column 1", "column 2"});
}

TEST_CASE("a column may be named after one of its values") {
  const auto data = read("a,b,spam\n1.5,2,spam\n-3,0.25,ham\n1200,6,spam\n");
  check_is_sample(data);
  CHECK(data.label_name == "spam");
}

TEST_CASE("whatever is left out or assumed gets a note") {
  const auto titled = examples::parse_table("Trial\n,a,y\n0,1,1\n1,2,0\n");
  REQUIRE(titled.notes.size() == 2);
  CHECK_THAT(titled.notes[0], ContainsSubstring("line 1 (\"Trial\")"));
  CHECK_THAT(titled.notes[1], ContainsSubstring("column 1 has no name"));

  CHECK_THAT(examples::parse_table("1,1\n2,0\n").notes.at(0), ContainsSubstring("--header"));
  CHECK(examples::parse_table("a,y\n1,1\n2,0\n").notes.empty());
}

TEST_CASE("quoting follows RFC 4180, and a backslash is an ordinary character") {
  const auto table = examples::parse_table(
      "\"a, b\",\"say \"\"c\"\"\",\"two\nlines\",C:\\new,\"ends in \\\"\n1,2,3,4,5\n");
  CHECK(table.names == Names{"a, b", "say \"c\"", "two\nlines", "C:\\new", "ends in \\"});
  CHECK(table.rows.at(0).line == 3);
}

TEST_CASE("options settle what the file leaves open") {
  check_is_sample(read("2019,2020,y\n1.5,2,1\n-3,0.25,0\n1200,6,1\n", {.header = true}));
  check_is_sample(read("by,me,now\na,b,y\n1.5,2,1\n-3,0.25,0\n1200,6,1\n", {.skip_lines = 1}));
  CHECK(read("a;y\n1,234;1\n5;0\n", {.decimal_mark = ','}).features(0, 0) == 1.234);

  const std::string label_first = "y,id,a,b\n1,p,1.5,2\n0,q,-3,0.25\n1,r,1200,6\n";
  check_is_sample(read(label_first, {}, "Y", {"id"}));
  check_is_sample(read(label_first, {}, "1", {"2"}));
  CHECK_THROWS_WITH(read(label_first, {}, "z"), ContainsSubstring("one of: y, id, a, b"));
  CHECK_THROWS_WITH(read("y,y,a\n1,0,2\n", {}, "y"), ContainsSubstring("several columns"));
  CHECK_THROWS_WITH(read("a,y\n1,0\n", {}, "", {"a"}), ContainsSubstring("no column is left"));
}

TEST_CASE("a file that is wrong or unclear is refused, with the place and the cause") {
  using namespace std::string_literals;
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"a,b,y\n1,2,1\n3,x,0\n", "line 3, column 2 (b): \"x\" is not a number"},
      {"a,b,y\r\n\r\n1,2,1\r\n\r\n3,,0\r\n", "line 5, column 2 (b): the cell is empty"},
      {"a,b,y\r1,2,1\r3,nan,0\r", "line 3, column 2 (b): \"nan\""},
      {"a,b,y\n1,2,1\n1e999,4,0\n", "line 3, column 1 (a): \"1e999\""},
      {"a,b,y\n1,2,1\n3,4 kg,0\n", "no units"},
      {"a,b,y\nm,s,-\n1,2,1\n3,4,0\n", "line 2, column 1 (a): \"m\""},
      {"id,b,y\np,2,1\nq,4,0\n", "--ignore 1"},
      {"NA,2,1\n3,4,0\n5,6,1\n", "line 1, column 1: \"NA\""},
      {"NA,NA,yes\n3,4,no\n5,6,yes\n", "line 1, column 1: \"NA\""},
      {"a,b,y\n1,2,1\n3,0\n5,6,1\n", "line 3 has 2 cell(s), but line 1 has 3"},
      {"a,b,y\n1,2,1\n1,200,4,0\n5,6,1\n", "line 3 has 4 cell(s)"},
      {"7\n1,2,1\n3,4,0\n", "line 2 has 3 cell(s), but line 1 has 1"},
      {"a,y\n1,2,1\n2,4,0\n", "line 2 has 3 cell(s), but line 1 has 2"},
      {"a;y\n1.234;1\n5;0\n", "line 2, column 1 (a): \"1.234\" may be a fraction or thousands"},
      {"a,y\n\"1,234\",1\n5,0\n", "may be a fraction or thousands"},
      {"a,y\n\"1,234\",1\n5.5,0\n", "line 2, column 1 (a): \"1,234\" is not a number"},
      {"a;y\n1,5;1\n1.234;0\n", "line 3, column 1 (a): \"1.234\" is not a number"},
      {"a,y\n1,1\n2,\"0\n3,1\n", "line 3, column 2: a quote"},
      {"a,y\n1,1\n2\",0\n", "line 3, column 1: a quote"},
      {"a,y\n1,1\n2,0\n3,2\n", "line 4, column 2 (y): \"2\" is a third label"},
      {"a,y\n1,1\n2,\n3,0\n", "line 3, column 2 (y): the label is empty"},
      {"a,y\n1,1\n2,1\n", "every label (y) is \"1\""},
      {"a y\n1 1\n2 0\n", "commas, semicolons or tabs"},
      {"a,y\n", "no rows below the header"},
      {"", "no rows"},
      {"\xFF\xFE"
       "a\0,\0y\0"s,
       "not UTF-8"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(read(text), ContainsSubstring(message));
}
