// Tests voxel images as bodies, and the flows that creep through solids.
#include <tiffio.h>

#include <numbers>

#include "tests/support/arrays.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

class Images : public OnEachBackEnd {
  EmptyFolder folder_;
};
INSTANTIATE_TEST_SUITE_P(, Images, testing::Values(BackEnd::cpu, BackEnd::gpu),
                         testing::PrintToStringParamName());

using ImageInput = InEmptyFolder;

constexpr std::string_view rock = R"toml(model = "flow"
grid = { size = [20e-6, 18e-6, 9e-6], spacing = 1e-6 }
time.steps = 30
flow = { fluid = "water", acceleration = [10, 0, 0] }
boundary.default.type = "periodic"
body.rock = { file = "rock.npy", voxel = 1e-6 }
output.fields = { fields = ["velocity", "pressure", "solid"], every_steps = 15 }
)toml";

const ArrayIndex rock_shape{9, 18, 20};

/// It has lumps, lone voxels, and voxels that touch only at an edge.
double grains(const ArrayIndex& at) {
  return std::sin(0.9 * at[0] + 0.5 * at[2]) * std::cos(0.7 * at[1]) > 0.5 ||
                 (at[0] * 7 + at[1] * at[2]) % 13 == 0
             ? 1
             : 0;
}

void write_tiff(const std::string& name, int first, int end, int bits, bool is_tiled) {
  TIFF* file = TIFFOpen(name.c_str(), "wb");
  for (int z = first; z < end; ++z) {
    for (const auto& [tag, value] : std::map<int, int>{{TIFFTAG_IMAGEWIDTH, 20},
                                                       {TIFFTAG_IMAGELENGTH, 18},
                                                       {TIFFTAG_BITSPERSAMPLE, bits},
                                                       {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
                                                       {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK}})
      TIFFSetField(file, tag, value);
    if (is_tiled) TIFFSetField(file, TIFFTAG_TILEWIDTH, 16);
    TIFFSetField(file, is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, is_tiled ? 16 : 5);
    for (int tile = 0; tile < 4 && is_tiled; ++tile) {
      std::string values = raw_array(
          {16, 16},
          [&](const ArrayIndex& at) {
            return 300 * grains({z, at[0] + tile / 2 * 16, at[1] + tile % 2 * 16});
          },
          "<u2");
      TIFFWriteEncodedTile(file, tile, values.data(), std::ssize(values));
    }
    for (int y = 0; y < 18 && !is_tiled; ++y) {
      std::array<std::uint8_t, 20> row{};
      for (int x = 0; x < 20; ++x)
        row[x * bits / 8] |= static_cast<int>(grains({z, y, x})) << (bits == 1 ? 7 - x % 8 : 7);
      TIFFWriteScanline(file, row.data(), y);
    }
    TIFFWriteDirectory(file);
  }
  TIFFClose(file);
}

TEST_F(ImageInput, EveryFormatGivesTheSameCells) {
  const auto grey = [](const ArrayIndex& at) { return 100 + at[1] + 500 * grains(at); };
  write_file("rock.npy", npy(rock_shape, grains, "|b1"));
  write_file("grey.npy", npy(rock_shape, grey, ">f4", true));
  write_file("grey.raw", "head" + raw_array(rock_shape, grey, ">u2"));
  write_tiff("bits.tif", 0, 9, 1, false);
  write_tiff("tiles.TIFF", 0, 9, 16, true);
  std::filesystem::create_directory("slices");
  for (int z = 0; z < 9; ++z) write_tiff(fmt::format("slices/scan2_{}.tif", z + 5), z, z + 1, 8, false);
  const char* const raw_keys =
      "file = 'grey.raw', shape = [9, 18, 20], type = 'uint16', byte_order = 'big', header = 4, solid = "
      "'value > 400'";
  for (const char* keys : {"file = 'rock.npy'", "file = 'grey.npy', solid = 'value > 400'",
                           "file = 'bits.tif'", "file = 'tiles.TIFF'", "file = 'slices'", raw_keys}) {
    const Frame frame =
        run_case(rock, {fmt::format("body.rock={{ voxel = 1e-6, {} }}", keys), "time.steps=0"},
                 open_devices(BackEnd::cpu))
            .frames.front();
    EXPECT_EQ(
        largest(
            frame.box(),
            [&](const Index& cell) {
              return frame.fields[2][frame.box().linear_index(cell)] - grains({cell[2], cell[1], cell[0]});
            }),
        0)
        << keys;
  }
  EXPECT_THAT(slipstream({"check", "tiles.TIFF"}).out, HasSubstr("20 x 18 x 9 along x, y and z"));

  std::filesystem::remove("slices/scan2_9.tif");
  write_file("cut.tif", read_file("bits.tif").substr(0, 900));
  for (const auto& [keys, cause] : std::map<std::string, std::string>{
           {"file = 'grey.npy'", "is missing, and the values in the box range from 100 to 617"},
           {"file = 'grey.npy', solid = 'value > 700'", "holds for no voxel"},
           {"file = 'grey.npy', solid = 'value / 2'", "must be a comparison"},
           {"file = 'grey.npy', solid = 1", "must be a comparison"},
           {"file = 'grey.raw'", "a raw file needs its numbers of voxels"},
           {"file = 'grey.raw', shape = [9, 18, 20], type = 'uint8'",
            "has 6484 bytes of values, but the shape (9, 18, 20) with 1 bytes each needs 3240"},
           {"file = 'slices'", "holds scan2_10.tif after scan2_8.tif"},
           {"file = 'cut.tif'", "cannot be read as a TIFF file"},
           {"file = 'rock.npy', origin = [1, 0, 0]", "covers no cell with its 20 x 18 x 9 voxels"}})
    EXPECT_THAT(refusal_of(rock, {fmt::format("body.rock={{ voxel = 1e-6, {} }}", keys)}), HasSubstr(cause));
  EXPECT_THAT(
      warnings_of(rock, {"grid.size=[9e-6, 18e-6, 20e-6]"}),
      testing::AllOf(HasSubstr("an array's axes are z, y and x"), HasSubstr("the fluid can pass beside it")));
  EXPECT_THAT(warnings_of(rock), HasSubstr("narrow gaps"));
}

TEST_P(Images, WallsFromMarksGiveTheBitsOfTheLinkTableOnAnySplit) {
  write_file("rock.npy", npy(rock_shape, grains, "|u1"));
  write_file("flat.npy", npy(
                             {18, 20},
                             [](const ArrayIndex& at) {
                               return grains({2, at[0], at[1]});
                             },
                             "|u1"));
  for (const Overrides& way : std::vector<Overrides>{
           {},
           {"boundary={ default.type = 'wall', x_min.type = 'periodic', x_max.type = 'periodic' }"},
           {"grid.size=[20e-6, 18e-6]", "flow.acceleration=[0, 10]", "body.rock.file=flat.npy"},
           {"flow.acceleration=[0, 0, 0]", "section.middle.slice.y=9e-6",
            "boundary={ default.type = 'wall', z_min.type = 'slip', y_min = { type = 'outlet', pressure = 50 "
            "}, y_max.type = 'outlet' }"}}) {
    const Recording marked = run_case(rock, way, devices());
    EXPECT_TRUE(same_bits(marked, run_case(rock, way, devices(3))));
    // A surface stream needs every link in the table.
    const Recording tabulated = run_case(rock, with(way, {"output.skin.surface=rock"}), devices());
    EXPECT_EQ(marked.last_frame("fields").fields, tabulated.last_frame("fields").fields);
    EXPECT_NE(marked.last("permeability"), 0);
    if (way.size() > 1) continue;
    for (const char* column :
         {"rock.force_x", "rock.force_y", way.empty() ? "rock.force_z" : "rock.moment_x"})
      EXPECT_NEAR(marked.last(column) / tabulated.last(column), 1, 1e-3) << column;
  }
}

TEST_P(Images, AnImageBesideOtherBodiesHasAboutThePermeabilityThatItHasAlone) {
  write_file("rock.npy", npy(rock_shape, grains, "|u1"));
  const Recording alone = run_case(rock, {}, devices());
  // This body lies within one of the image's voxels.
  const Recording both = run_case(
      rock, {"body.core={ shape = 'box', min = [0.1e-6, 0.1e-6, 0.1e-6], max = [0.9e-6, 0.9e-6, 0.9e-6] }"},
      devices());
  EXPECT_NEAR(both.last("permeability"), alone.last("permeability"), 0.01 * alone.last("permeability"));
}

// Labels: slow
TEST_P(Images, AnArrayOfSpheresHasZickAndHomsysDragWithNoSpeedGiven) {
  constexpr int side = 32;
  const double radius = side * std::cbrt(3 * 0.216 / (4 * std::numbers::pi));
  write_file("rock.npy", npy(
                             {side, side, side},
                             [&](const ArrayIndex& at) {
                               return std::hypot(at[0] - 15.3, at[1] - 15.6, at[2] - 15.9) < radius ? 1 : 0;
                             },
                             "|u1"));
  write_file("rock.toml", rock);
  const Reply reply = slipstream({"run", "rock.toml", "--set=grid.size=[32e-6, 32e-6, 32e-6]",
                                  "--set=time={ end = 1, steady = 3e-3 }", "--set=output={}",
                                  "--set=io.mode=off", "--devices", device_list(GetParam(), 1)});
  const nlohmann::json summary = read_json("out/rock/summary.json");
  EXPECT_THAT(summary["warnings"], testing::IsEmpty());
  EXPECT_NEAR(summary["porosity"].get<double>(), 0.784, 0.002);
  const double drag =
      std::pow(side, 3) * 1e-12 / (6 * std::numbers::pi * radius * summary["permeability"].get<double>());
  EXPECT_NEAR(drag, 7.442, 0.05 * 7.442);
  EXPECT_THAT(reply.out, testing::ContainsRegex("permeability +[-0-9.e]+ m\\^2"));
}

TEST_P(Images, AFinishedRunRepeatsItsPorosity) {
  write_file("rock.npy", npy(
                             {12, 40}, [](const ArrayIndex& at) { return at[0] < 3 ? 1 : 0; }, "|u1"));
  write_file("rock.toml", rock);
  const auto run = [] {
    return slipstream({"run", "rock.toml", "--set=grid.size=[40e-6, 12e-6]", "--set=time={ steps = 10 }",
                       "--set=flow.acceleration=[10, 0]", "--set=output={}", "--resume", "--devices",
                       device_list(GetParam(), 1)})
        .out;
  };
  const auto has_porosity = testing::ContainsRegex("porosity +0.75\n");
  EXPECT_THAT(run(), has_porosity);
  EXPECT_THAT(run(), testing::AllOf(testing::HasSubstr("nothing to resume"), has_porosity));
}

// Labels: slow
TEST_P(Images, ASlitHasItsPermeabilityWhateverDrivesIt) {
  write_file("rock.npy", npy(
                             {12, 40}, [](const ArrayIndex& at) { return at[0] < 6 ? 1 : 0; }, "|u1"));
  const Overrides slit{"grid.size=[40e-6, 12e-6]", "time={ end = 1, steady = 1e-3 }",
                       "flow.acceleration=[0, 0]", "output={}"};
  const Overrides pressed{"boundary.x_min={ type = 'outlet', pressure = 3000 }",
                          "boundary.x_max.type=outlet"};
  for (const Overrides& drive :
       std::vector<Overrides>{{"flow.acceleration=[-10, 0]"},
                              pressed,
                              {"boundary.x_min={ type = 'inlet', flow_rate = 1e-9, profile = 'developed' }",
                               "boundary.x_max.type=outlet"}}) {
    const Recording run = record(read_case(rock, with(slit, drive)), devices());
    EXPECT_NEAR(run.last("permeability"), 0.5 * 36e-12 / 12, 0.025 * 1.5e-12) << drive[0];
    EXPECT_EQ(warnings_of(run), "") << drive[0];
  }
  const auto warnings_with = [&](const Overrides& more) {
    return warnings_of(
        record(read_case(rock, with(with(slit, {"flow.acceleration=[10, 0]"}), more)), devices()));
  };
  EXPECT_THAT(warnings_with({"flow.speed=3"}), HasSubstr("may have changed the permeability"));
  EXPECT_THAT(warnings_with({"time={ steps = 50 }"}), HasSubstr("may not have settled"));
  EXPECT_THAT(warnings_with({"flow.acceleration=[0, 10]", "time={ steps = 500 }"}),
              HasSubstr("no pores lead through"));
}

TEST_F(ImageInput, AForceGivesAnEstimateOfTheSpeedOnlyWhereWallsResistIt) {
  constexpr std::string_view channel = R"toml(model = "flow"
grid = { size = [1, 1], spacing = 0.05 }
time.steps = 1
flow = { viscosity = 0.01, acceleration = [0.12, 0] }
boundary = { default.type = "periodic", y_min.type = "wall", y_max.type = "wall" })toml";
  EXPECT_NEAR(read_case(channel).input().document.root()["flow"]["speed"].number(), 1, 1e-9);
  EXPECT_THAT(refusal_of(channel, {"boundary={ default.type = 'periodic' }"}),
              HasSubstr("flow.speed is missing"));
}

}  // namespace
}  // namespace slipstream::tests
