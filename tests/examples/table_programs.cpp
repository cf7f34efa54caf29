// What the programs that read a table have in common.
#include <string>

#include "run_example.hpp"
#include "support/catch.hpp"

TEST_CASE("a flag that a message suggests is one that the program takes, and it mends the fault") {
  const std::string program = GENERATE("logistic_regression", "lasso_path", "softmax");
  const auto [text, flag, value] = GENERATE(table<std::string, std::string, std::string>({
      {"id,a,y\np,1,0\nq,2,1\nr,3,0\n", "--ignore", "1"},
      {"a;y\n1,250;0\n2,500;1\n3,750;0\n", "--decimal", ","},
      {"by,me,now\na,y\n1,0\n2,1\n3,0\n", "--skip-lines", "1"},
      {"y,a,id\n0,1,p\n1,2,q\n0,3,r\n", "--label", "y --ignore id"},
  }));
  CAPTURE(program, text);
  const auto refused = run_example(program + " /dev/stdin", text);
  CHECK(refused.exit_status == 1);
  CHECK_THAT(refused.output, ContainsSubstring(flag));
  CHECK(run_example(program + " /dev/stdin " + flag + " " + value, text).exit_status == 0);
}

TEST_CASE("row names are left out of a fit, with a note") {
  const std::string program = GENERATE("logistic_regression", "lasso_path", "softmax");
  const auto plain = run_example(program + " /dev/stdin", "a,y\n1,0\n5,1\n2,1\n3,0\n");
  const auto named = run_example(program + " /dev/stdin", ",a,y\n0,1,0\n1,5,1\n2,2,1\n3,3,0\n");
  CHECK(plain.exit_status == 0);
  CHECK(named.output == "note: column 1 has no name, so it is left out\n" + plain.output);
}
