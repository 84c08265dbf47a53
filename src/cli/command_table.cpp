#include "cli/commands.hpp"

namespace orrery::cli {

std::span<const Command> command_table() {
  static const Command kTable[] = {
      {.name = "view",
       .summary = "Open the window",
       .arguments = "[SOURCE...]",
       .settings = SettingsShown::View,
       .options = {{"fullscreen", "", "Fill the screen"},
                   {"size", "WxH", "The window's size, in pixels"},
                   {"speed", "X", "Playback speed, or max for as fast as the device goes"},
                   {"frames", "K", "Draw this many frames, then exit"},
                   {"screenshot", "F.png", "Save the last frame"}},
       .examples = "  orrery view collision --n 1e6\n"
                   "  orrery view snapshot_020.hdf5",
       .run = view_command},

      {.name = "run",
       .summary = "Simulate, with no display",
       .arguments = "SOURCE...",
       .fewest_arguments = 1,
       .settings = SettingsShown::Simulation,
       .options = {{"until", "T", "End exactly at this absolute time, which may have a unit, as in 2Gyr"},
                   {"steps", "K", "End after this many steps"},
                   {"out", "FILE",
                    "Write the last state, in the format of the extension, and checkpoints on the way"},
                   {"every", "DT",
                    "Also write numbered snapshots this far apart, and a log of the diagnostics"},
                   {"resume", "",
                    "Go on from the newest whole checkpoint of this same command, if there is one"}},
       .examples = "  orrery run figure-eight --until 10 --out eight.csv\n"
                   "  orrery run collision --until 2Gyr --every 50Myr --out night.hdf5 --resume",
       .run = run_command},

      {.name = "forces",
       .summary = "Write each body's acceleration and potential",
       .arguments = "SOURCE...",
       .fewest_arguments = 1,
       .settings = SettingsShown::Simulation,
       .options = {{"out", "F.csv", "Columns ax,ay,az,potential, in the source's order and units", true}},
       .examples = "  orrery forces plummer --softening 0 --precision double --out forces.csv",
       .run = forces_command},

      {.name = "info",
       .summary = "Describe a scene or a file",
       .arguments = "SOURCE...",
       .fewest_arguments = 1,
       .settings = SettingsShown::Source,
       .examples = "  orrery info snapshot_020.hdf5 --json",
       .run = info_command},

      {.name = "convert",
       .summary = "Write a scene or a file in the format of OUT's extension",
       .arguments = "SOURCE... OUT",
       .fewest_arguments = 2,
       .settings = SettingsShown::Simulation,
       .examples = "  orrery convert plummer sphere.csv --n 1000\n"
                   "  orrery convert sun.txt earth.txt moon.txt system.hdf5",
       .run = convert_command},

      {.name = "render",
       .summary = "Make a picture or a video, with no display",
       .arguments = "SOURCE...",
       .fewest_arguments = 1,
       .settings = SettingsShown::View,
       .options = {{"out", "FILE", "A .png, an .mp4 or a .gif", true},
                   {"size", "WxH", "In pixels, up to 8192 a side [1920x1080]"},
                   {"supersample", "K", "Draw K times as large each way, and average [1]"},
                   {"until", "T", "The time of the picture, or of the video's end"},
                   {"seconds", "S", "The video's length [10]"},
                   {"fps", "RATE", "The video's frames a second [30]"},
                   {"orbit", "DEGREES", "Turn the camera this far in the course of the video"},
                   {"keyframes", "TEXT",
                    "Move the camera, as in '0: distance=200; 8: distance=60 elevation=20'"}},
       .examples = "  orrery render collision --until 1Gyr --out collision.png\n"
                   "  orrery render antennae --seconds 20 --orbit 60 --out antennae.mp4",
       .run = render_command},

      {.name = "bench",
       .summary = "Time whole steps and measure the force error, for one solver or all; --n takes a list",
       .arguments = "[SOURCE...]",
       .settings = SettingsShown::Simulation,
       .options = {{"render", "", "Time the drawing of a frame instead"},
                   {"size", "WxH", "The frame's pixels, with --render"}},
       .examples = "  orrery bench --n 4096\n"
                   "  orrery bench plummer --solver direct --n 1024,4096,16384",
       .run = bench_command},

      {.name = "devices", .summary = "Describe the CPU and every GPU", .run = devices_command},

      {.name = "list", .summary = "List the solvers, integrators, scenes and formats", .run = list_command},
  };
  return kTable;
}

}  // namespace orrery::cli
