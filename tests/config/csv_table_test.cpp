// Tests that a table from a CSV file has the right numbers, or is refused with a message that helps.
#include "config/data/csv_table.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>

#include "config/document.hpp"
#include "config/error.hpp"
#include "tests/support/program.hpp"

namespace slipstream::tests {
namespace {

class CsvTables : public InEmptyFolder {
 protected:
  using Numbers = std::vector<double>;

  static config::TableRows read_saved(const std::string& keys = "") {
    const config::Document document("[table.wind]\nfile = 'wind.csv'\n" + keys, "case.toml");
    const config::Value table = document.root()["table"]["wind"];
    table.allow(config::csv_table_keys());
    return config::read_csv_table(table);
  }

  static config::TableRows read(const std::string& text, const std::string& keys = "") {
    std::ofstream("wind.csv", std::ios::binary) << text;
    return read_saved(keys);
  }

  static void expect_rows(const std::string& text, const Numbers& arguments, const Numbers& values,
                          const std::string& keys = "") {
    SCOPED_TRACE(text);
    config::TableRows rows;
    EXPECT_NO_THROW(rows = read(text, keys));
    EXPECT_EQ(rows.arguments, arguments);
    EXPECT_EQ(rows.values, values);
  }

  static void expect_wind(const std::string& text, const std::string& keys = "") {
    expect_rows(text, {0, 2.5, 10}, {-1.5, 3, 4.25}, keys);
  }

  static auto refuses_with(const std::string& words) {
    return testing::ThrowsMessage<config::InputError>(testing::HasSubstr(words));
  }

  static void expect_refusal(const std::string& text, const std::string& words,
                             const std::string& keys = "") {
    EXPECT_THAT([&] { read(text, keys); }, refuses_with(words)) << text;
  }
};

TEST_F(CsvTables, TakeAnySeparatorAndLineEnd) {
  expect_wind("0,-1.5\n2.5,3\n10,4.25");
  expect_wind("\uFEFF0;-1,5\r\n2,5;3\r\n10;4,25\r\n");
  expect_wind("z\tu\r0\t-1,5\r2,5\t3\r10\t4,25\r");
  expect_wind("Height (m)  Speed (m/s)\n   0   -1.5\n 2.5    3\n  10    4.25 \n");
  expect_wind("0 -1,5\n2,5 3\n10 4,25\n");
  expect_wind("0, -1.5\n2.5 , 3\n10, 4.25\n");
  expect_wind("0,\t-1.5\n2.5,\t3\n10,\t4.25\n");
  expect_wind("| z | u |\n|---|---|\n| 0 | -1.5 |\n| 2.5 | 3 |\n| 10 | 4.25 |\n");
  expect_wind("sep=:\r\n0:-1,5\r\n2,5:3\r\n10:4,25\r\n");
  expect_wind("\"z, \"\"up\"\"\",\"speed\n(m/s)\"\n\"0\",\"-1,5\"\n\"2,5\", \"3\"\n10,\"4,25\"\n");
  expect_refusal("10 100,5\n20 200,5\n", "can be split at commas or at spaces");
}

TEST_F(CsvTables, LeaveOutWhatSurroundsTheData) {
  expect_wind(
      "Wind at mast "
      "3;;\nStation;42;\n;;\nz;u;\nm;1/s;\n0;-1,5;\n;;\n2,5;3;\n10;4,25;\n\nTotal;5,75;\nSource: mast 3;;\n");
  expect_wind(",,,\n,z,,u\n,0,,-1.5\n,2.5,,3\n,10,,4.25\n");
  expect_wind("# A 5\" pipe\n#1,2\n0,-1.5\n# 1,7\n2.5,3\n10,4.25\n# 20,5\n");
  expect_wind("H\xF6he;\xB0 C\n0;-1,5\n2,5;3\n10;4,25\n");
  expect_wind(",z,u\n0,0,-1.5\n1,2.5,3\n2,10,4.25\n");
  expect_wind("\"\",\"z\",\"u\"\n\"1\",0,-1.5\n\"2\",2.5,3\n\"3\",10,4.25\n");
}

TEST_F(CsvTables, ReadEverySpellingOfANumber) {
  expect_wind("+0.;\u22121.5\n.25E+01;\u00A03\u00A0\n1.0D1;425e\u22122\n");
  for (const char* number : {"1.234,5", "1,234.5", "1 234,5", "1\u00A0234,5", "1\u202F234,5", "1'234.5"})
    expect_rows(fmt::format("0;{}\n1;2\n", number), {0, 1}, {1234.5, 2});
  expect_rows("0,0.1\n1e-300,123456.78901234567\n", {0, 1e-300}, {0.1, 123456.78901234567});
}

TEST_F(CsvTables, NeverGuessBetweenDecimalsAndThousands) {
  for (const char* text : {"1;1.234\n2;5\n", "1\t1,234\n2\t5\n", "1,\"1,234\"\n2,5\n", "0,5;1.234\n2;5\n"})
    expect_refusal(text, "could have decimals or thousands; name the decimal mark");
  expect_rows("1;1.234\n2;5\n", {1, 2}, {1.234, 5}, "decimal = 'point'");
  expect_rows("1;1.234\n2;5\n", {1, 2}, {1234, 5}, "decimal = 'comma'");
  expect_rows("1,1.234\n2,5\n", {1, 2}, {1.234, 5});
  expect_rows("1;1,234\n2;0,500\n", {1, 2}, {1.234, 0.5});
  expect_rows("1;1.234\n2;2.000,5\n", {1, 2}, {1234, 2000.5});
  expect_refusal("1;0,5\n2;0.5\n", R"(line 2: found "0.5", but line 1 has "0,5")");
  expect_refusal("1;0,5\n2;1\n", "expected a number with a decimal point", "decimal = 'point'");
}

TEST_F(CsvTables, RefuseNumbersThatTheSeparatorSplits) {
  expect_refusal("z,u\n0,5,1,5\n1,5,2,5\n", "has 4 cells, but line 1 has 2", "columns = [1, 2]");
  expect_refusal("1,900\n2,1,200\n", "has 3 cells, but line 1 has 2", "columns = [1, 2]");
  expect_refusal("u\n1,5\n2,25\n", "could be one column with decimal commas");
  expect_refusal("1,5\n2,25\n", "could be one column", "decimal = 'comma'");
  expect_rows("Wind\n1,5\n2,25\n", {1, 2}, {5, 25}, "decimal = 'point'");
}

TEST_F(CsvTables, RefuseADamagedCellInAnyRow) {
  // The byte \226 is a dash in Windows-1252.
  for (const char* cell : {"",     "NaN", "-inf",  "1e999", "#N/A",       "#DIV/0!", "####", "5%",
                           "5 m",  "O.5", "1.2.3", "12:30", "2024-01-31", "(4)",     "4-",   "--4",
                           "0x10", "05",  "12 34", "1e",    "5\"",        "about 5", "\2265"}) {
    for (int place = 0; place < 6; ++place) {
      std::vector<std::string> cells{"-10", "1", "2", "3", "100", "5"};
      cells[place] = cell;
      std::string text;
      for (int row = 0; row < 3; ++row) text += cells[2 * row] + ";" + cells[2 * row + 1] + "\n";
      expect_refusal(text, fmt::format("line {}: found", place / 2 + 1));
      expect_refusal("z;u\n" + text, fmt::format("line {}: found", place / 2 + 2));
    }
  }
  for (const std::string row : {"nan;nan\n", "#N/A;#N/A\n", "~0;~1\n", "\uFF10;\uFF11\n"}) {
    expect_refusal(row + "1;2\n3;4\n", "line 1: found");
    expect_refusal("1;2\n3;4\n" + row, "line 3: found");
  }
  expect_refusal("1;2\n3;4\nabout 5;about 6\n", "line 3: found");
}

TEST_F(CsvTables, NameThePlaceAndTheRemedy) {
  expect_refusal(
      "z,u\r\n\r\n0,1\r\n1,NaN\r\n",
      fmt::format(R"(case.toml:2: table.wind.file "{}", line 4: found "NaN", but expected a finite )"
                  "number in column 2; fill in the value or remove the row",
                  std::filesystem::absolute("wind.csv").string()));
  expect_refusal("z,\"u\nm/s\"\n0,5%\n1,7%\n", R"(line 3: found "5%")");
  expect_refusal("0,5%\n1,7%\n", "0.5 for 50%");
  expect_refusal("0 m,5 m/s\n1 m,7 m/s\n", "keep any unit in the header");
  for (const char* time : {"2024-01-31 10:00", "31.01.2024", "1/31/24", "0:30", "20240131"})
    expect_refusal(fmt::format("t,u\n{0},1\n{0},2\n", time), "the seconds since the start");
}

TEST_F(CsvTables, RefuseRowsThatPassForData) {
  expect_refusal("0,1\n0.5,2.0\n1.5,3.0\n", "could be data or the numbers of the columns");
  expect_rows("z,u\n0,1\n0.5,2.0\n", {0, 0.5}, {1, 2});
  expect_refusal("z,10,20\n1,30,5\n2,40,6\n", "could be a header or data", "columns = [2, 3]");
  expect_refusal("1,2\n2,3\n3,5\n4,1\n10,11\n", R"(line 5: found "10,11", which is the sum)");
  expect_rows("1,2\n2,3\n3,5\n4,1\n10,11\n10,11\n", {1, 2, 3, 4, 10}, {2, 3, 5, 1, 11});
  expect_rows("a,1,2\nb,2,3\nTotal,3,5\n", {1, 2}, {2, 3}, "columns = [2, 3]");
  expect_refusal("z,u\n0,1\n1,2\n\nz,v\n2,3\n3,4\n", R"(line 5: found "z")");
}

TEST_F(CsvTables, SayHowTheyReadAFileThatCouldMeanSomethingElse) {
  const std::vector<std::array<std::string, 3>> files{
      {"1,5\n2,25\n3,1\n", "one column with decimal commas", "decimal = 'point'"},
      {"0;10\n2;5\n", "could run along the rows", "columns = [1, 2]"},
      {"2.1,1\n3.5,10\n4,50\n", "the argument 2.1 with the value 1, but the columns could be",
       "columns = [2, 1]"}};
  for (const auto& [text, doubt, key] : files) {
    EXPECT_THAT(read(text).doubt, testing::HasSubstr(doubt));
    EXPECT_EQ(read(text, key).doubt, "");
    EXPECT_EQ(read((text.find(';') == std::string::npos ? "a,b\n" : "a;b\n") + text).doubt, "");
  }
  EXPECT_THAT(read("z,u\n1,2\n2,3\n3,5\n").doubt, testing::HasSubstr("totals of its columns on line 4"));
  const std::vector<std::array<std::string, 2>> more{
      {"Speed, m/s\n0,5\n1,5\n2,7\n3,25\n", "one column with decimal commas"},
      {"Mast 1, mean wind\n0,0.0\n3,1\n5,10\n6,20\n", "the other way round"},
      {"m/s,m\n3.1,1\n5,10\n6,20\n", R"(has "m/s" as its argument)"},
      {"h,u\n1,3\n10,5\n20,6\n31,4.667\n", "totals of its columns on line 5"},
      {"h,u\n1,3.1\n10,5.2\n20,6.2\n31,15\n", "totals of its columns on line 5"},
      {"h,u\n31,14\n20,6\n10,5\n1,3\n0,0\n", "totals of its columns on line 2"}};
  for (const auto& [text, doubt] : more) EXPECT_THAT(read(text).doubt, testing::HasSubstr(doubt));
  for (const char* text :
       {"z, u\n0, 1\n10, 5\n", "z,u\n0,5\n10,5\n20,5\n30,5\n", "Wind, mast 1\nz,u\n0,1\n10,5\n"})
    EXPECT_EQ(read(text).doubt, "") << text;
  EXPECT_EQ(read("z,u\n1,2\n2,3\n3,5\n3,5\n").doubt, "");
  for (const std::string row : {"O;O\n", "zero;calm\n", "low;low\n"}) {
    EXPECT_THAT(read(row + "1;2\n2;1\n4;3\n").doubt, testing::HasSubstr("line 1, which is skipped"));
  }
  EXPECT_EQ(read("z;h\nm;m\n1;2\n2;1\n4;3\n").doubt, "");
  EXPECT_EQ(read("0,1.5\n2,3\n4,2\n").doubt, "");
}

TEST_F(CsvTables, ChooseAmongColumns) {
  const std::string rows = "-1.5,calm,0\n3,\",5\",2.5\n4.25,,10\n";
  expect_wind("u,note,z\nm/s,,m\n" + rows, "columns = ['z', 'u']");
  expect_wind("# u,note,z\n" + rows, "columns = ['z', 1]");
  expect_wind("0,-1.5,\"\n2.5,3,\"\n10,4.25,\"\n", "columns = [1, 2]");
  expect_refusal(rows, "in a table of 3 columns, but expected 2; choose the argument and the value");
  expect_refusal(rows, "has no header", "columns = ['z', 'u']");
  expect_refusal("u,note,z\n" + rows, R"(expected a column named "v")", "columns = ['z', 'v']");
  expect_refusal("u,u,z\n" + rows, R"(2 columns named "u")", "columns = ['z', 'u']");
  expect_refusal(rows, "from 1 to 3, not 4", "columns = [1, 4]");
  expect_refusal(rows, "must have 2 entries", "columns = [1]");
  expect_refusal(rows, "the same column twice", "columns = [1, 1]");
  expect_refusal("z;u;v\n0;;1\n1;;2\n2;;3\n", "in a table of 3 columns");
  expect_refusal(",u\n0,1.5\n1,2.5\n", "only counts the rows");
  expect_refusal("u,z [m]\n1,0\n2,10\n", "set columns = [2, 1] if it does");
  expect_rows("u,z [m]\n1,0\n2,10\n", {0, 10}, {1, 2}, "columns = [2, 1]");
  expect_rows("x,y\n1,0\n2,10\n", {1, 2}, {0, 10});
}

TEST_F(CsvTables, NeedArgumentsInOrder) {
  expect_wind("10,4.25\n2.5,3\n0,-1.5\n");
  expect_wind("0,-1.5\n2.5,3\n2.5,3\n10,4.25\n");
  expect_refusal("0,5\n2,6\n1,7\n",
                 R"(line 3: found "1", after "2" on line 2, but expected the arguments to keep rising)");
  expect_refusal("0,5\n1,5\n1,7\n2,7\n", "set jumps = true");
  expect_rows("0,5\n1,5\n1,7\n2,7\n", {0, 1, 1, 2}, {5, 5, 7, 7}, "jumps = true");
  expect_rows("2,7\n1,7\n1,5\n0,5\n", {0, 1, 1, 2}, {5, 5, 7, 7}, "jumps = true");
  expect_refusal("0,5\n1,5\n1,6\n1,7\n", "three values", "jumps = true");
  expect_refusal("1,5\n1,6\n", "at least two rows with different arguments", "jumps = true");
}

TEST_F(CsvTables, RefuseTheWrongKindOfFile) {
  using namespace std::string_literals;
  EXPECT_THAT([] { read_saved(); }, refuses_with("cannot be read: No such file"));
  expect_refusal("\n \n", "is empty");
  expect_refusal("z,u\n", "expected two columns of numbers");
  expect_refusal("1.5\n2.5\n", "expected two columns of numbers");
  expect_refusal("z,u\n1,2\n", "at least two rows");
  expect_refusal("z,0,1,2\nu,5,6,7\n", "transpose");
  expect_refusal(std::string(20'000, ','), "more than 16384 cells");
  expect_refusal("PK\3\4\24\0"s, "save it as \"CSV UTF-8\"");
  expect_refusal("\xFF\xFEz\0,\0u\0"s, "UTF-16");
  std::filesystem::resize_file("wind.csv", (16 << 20) + 1);
  EXPECT_THAT([] { read_saved(); }, refuses_with("the limit is 16 MiB"));
}

}  // namespace
}  // namespace slipstream::tests
