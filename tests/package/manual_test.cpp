// Tests the installed manual's cases, commands and code with the installed program, in a temporary folder.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>
#include <regex>

#include "tests/support/arrays.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/meshes.hpp"

namespace slipstream::tests {
namespace {

const io::Path manual = PACKAGE "/prefix/share/doc/slipstream";

struct Block {
  std::string page;
  std::string text;
};

/// Returns the paths of the pages in all folders of the manual, relative to its root.
std::vector<std::string> pages() {
  std::vector<std::string> names = list_files(manual);
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".md"); });
  return names;
}

std::vector<Block> blocks_in(const std::string& language) {
  const std::string fence = "\n```" + language + '\n';
  std::vector<Block> blocks;
  for (const std::string& page : pages()) {
    const std::string text = read_file(manual / page);
    for (std::size_t at = 0; (at = text.find(fence, at)) != std::string::npos;) {
      at += fence.size();
      blocks.push_back({page, text.substr(at, text.find("```", at) - at)});
    }
  }
  EXPECT_FALSE(blocks.empty()) << language;
  return blocks;
}

/// This fixture creates the files that the manual's pages assume to exist.
class Manual : public InEmptyFolder {
 protected:
  void SetUp() override {
    for (const char* name : {"slipstream", "paraview", "mpirun", "srun"}) {
      write_file(io::Path("build") / name,
                 fmt::format("#!/bin/sh\nexec bash '{}/tests/package/brief.sh' {} \"$@\"\n", SOURCES, name));
    }
    write_file("terrain.obj", "v -9 -9 0\nv 9 -9 0\nv 9 9 0.1\nv -9 9 0.1\nf 1 2 3 4\n");
    for (const char* walls : {"aligned.stl", "inclined.stl"})
      write_file(walls, ascii_stl(box_mesh({-1, -0.2, -1}, {8, 0.2, 4})));
    write_file("ahmed.stl", ascii_stl(box_mesh({0, -195, 50}, {1044, 195, 338})));
    write_file("u.npy", npy({8, 8, 16, 3}, [](const ArrayIndex& at) { return 0.1 * at[0]; }));
    write_file("rock.npy", npy(
                               {32, 32, 32}, [](const ArrayIndex& at) { return at[0] < 9 ? 1 : 0; }, "|u1"));
    ASSERT_EQ(run(fmt::format(R"(chmod +x build/*
cp '{0}'/docs/tutorials/{{tunnel,wing,rock,wind}}/* '{0}'/docs/validation/*.toml . && cp part.stl car.stl && sed -E "/vertex/s/([0-9]+)/\1e-2/g" part.stl > sphere.stl
sed -i 's/^spacing = [0-9.]*/spacing = 0.02/' tunnel.toml
for name in $(slipstream example | cut -d ' ' -f 1); do (set -C; slipstream example $name > $name.toml) || exit; done)",
                              manual.string()))
                  .status,
              0);
  }

  static Reply run(const std::string& lines) {
    write_file("lines.sh", lines);
    return shell("PROGRAM='" PACKAGE
                 R"(/prefix/bin/slipstream' PATH="$PWD/build:$PATH" SCRATCH=scratch bash -e lines.sh)");
  }
};

TEST_F(Manual, CommandsWork) {
  const std::regex ours(R"((build/)?slipstream .*|(paraview|mpirun|srun) .*)");
  for (const auto& [page, text] : blocks_in("sh")) {
    if (text.starts_with("cmake")) continue;  // Other tests build and run the tutorials.
    std::vector<std::string> lines;
    boost::split(lines, boost::replace_all_copy(text, "\\\n", " "), boost::is_any_of("\n"));
    for (const std::string& line : lines) {
      if (!std::regex_match(line, ours)) continue;
      if (line.find("--resume") != std::string::npos) std::filesystem::remove_all("out");
      const Reply reply = run(line);
      EXPECT_EQ(reply.status, 0) << page << ": " << line << '\n' << reply.out;
    }
  }
}

TEST_F(Manual, CasesRunAndSoDoTheirPartsInAFlow) {
  const std::string flow =
      "slipstream run case.toml --set model=flow --set flow.viscosity=0.01 --set flow.speed=1 --set "
      "boundary.default.type=wall ";
  for (const auto& [page, text] : blocks_in("toml")) {
    write_file("case.toml", text);
    const bool is_flat = text.find("\", 0]") != std::string::npos;
    const Reply reply =
        run(text.find("model = ") != std::string::npos ? "slipstream run case.toml"
            : is_flat
                ? flow + "--set 'grid={ size = [3, 1], spacing = 0.05 }'"
                : flow + "--set 'grid={ origin = [-0.5, -0.5, -0.2], size = [7, 1, 1.4], spacing = 0.025 }'");
    EXPECT_EQ(reply.status, 0) << page << ":\n" << text << reply.out;
  }
}

TEST_F(Manual, PythonReadsTheResults) {
  const std::string python = shell("python3 -c 'import h5py'").status == 0 ? "python3" : "pvpython";
  if (shell(python + " -c 'import h5py'").status != 0)
    GTEST_SKIP() << "neither python3 nor pvpython has h5py";
  ASSERT_EQ(run("slipstream run cavity.toml && slipstream run tunnel.toml --set average.start=0").status, 0);
  for (const auto& [page, text] : blocks_in("python")) {
    write_file("page.py", text);
    const Reply reply = shell(python + " page.py");
    EXPECT_EQ(reply.status, 0) << page << '\n' << reply.out;
  }
}

TEST_F(Manual, CodeIsQuotedFromWhatIsCompiled) {
  const auto squeezed = [](std::string text) {
    std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
    return text;
  };
  std::string compiled = read_file(SOURCES "/tests/library/models.cpp");
  for (const auto& [name, text] : read_folder(manual / "docs/tutorials"))
    compiled += name.ends_with("pp") ? text : "";
  for (const auto& [page, text] : blocks_in("cpp"))
    EXPECT_NE(squeezed(compiled).find(squeezed(text)), std::string::npos) << page << ":\n" << text;
}

TEST_F(Manual, TheIndexListsEveryPage) {
  const std::string folder = "docs/";
  const std::string index = read_file(manual / "docs/README.md");
  const std::vector<std::string> all = pages();
  EXPECT_THAT(all, testing::Contains("docs/reference/case-file.md"));
  for (const std::string& page : all) {
    if (!page.starts_with(folder) || page == "docs/README.md") continue;
    EXPECT_NE(index.find("](" + page.substr(folder.size()) + ')'), std::string::npos) << page;
  }
}

TEST_F(Manual, LinksLeadSomewhere) {
  const std::regex link(R"(\]\((?!https?:)([^)# ]*)(?:#([^) ]*))?\))");
  for (const std::string& page : pages()) {
    const std::string text = read_file(manual / page);
    for (auto found = std::sregex_iterator(text.begin(), text.end(), link); found != std::sregex_iterator();
         ++found) {
      const io::Path target =
          found->length(1) == 0 ? manual / page : (manual / page).parent_path() / found->str(1);
      ASSERT_TRUE(std::filesystem::exists(target)) << page << ": " << found->str();
      if (found->length(2) == 0) continue;
      std::string headings = boost::to_lower_copy(read_file(target));
      std::erase_if(headings, boost::is_any_of("[].,:`'"));
      std::ranges::replace(headings, ' ', '-');
      EXPECT_NE(headings.find("#-" + found->str(2) + '\n'), std::string::npos)
          << page << ": " << found->str();
    }
  }
}

}  // namespace
}  // namespace slipstream::tests
