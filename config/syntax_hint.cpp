#include "config/syntax_hint.hpp"

#include <array>
#include <regex>
#include <sstream>

namespace slipstream::config {

std::string syntax_hint(std::string_view text, std::size_t number, std::string_view parser_says) {
  if (parser_says.find("utf-8") != std::string_view::npos) return "; save the file as UTF-8";
  std::istringstream lines{std::string(text)};
  std::string line;
  while (number-- > 0) std::getline(lines, line);
  constexpr std::size_t longest = 500;  // std::regex recurses once per character.
  line = line.substr(0, std::min(line.find('#'), longest));
  constexpr std::array<std::array<const char*, 2>, 9> slips{{
      {"“|”|‘|’", "use straight quotes"},
      {R"((−|–)[\d.])", "type the minus sign as a plain -"},
      {R"(^[^="']*[^\s!-~][^="']*(=|\]\s*$))",
       "put a name with letters beyond ASCII in quotes, and use plain spaces"},
      {R"(=\s*"[^"]*\\)", "put a path with backslashes in single quotes"},
      {R"(=\s*[-+]?\d+,\d)", "write a point in place of a decimal comma"},
      {R"([=,[]\s*[-+]?(\.\d|\d+\.(\D|$)))",
       "a number needs digits on both sides of its point, as in 0.5 and 1.0"},
      {R"(=\s*[-+]?[\d.]+([eE][-+]?\d+)?\s*[-+*/^(])", "put an expression in quotes"},
      {R"(=\s*[-+]?[\d.]+([eE][-+]?\d+)?(\s+[^\s,}]|[a-df-zA-DF-Z%]))",
       "give the number in SI units, without its unit"},
      {R"(=\s*(?!true|false)[A-Za-z])", "put a word or an expression in quotes"},
  }};
  for (const auto& [pattern, remedy] : slips) {
    if (std::regex_search(line, std::regex(pattern))) return std::string("; ") + remedy;
  }
  return {};
}

}  // namespace slipstream::config
