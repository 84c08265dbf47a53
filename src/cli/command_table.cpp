#include "cli/commands.hpp"

namespace orrery::cli {

std::span<const Command> command_table() {
  static const Command kTable[] = {
      {.name = "view",
       .summary = "Open the window",
       .arguments = "[SOURCE...]",
       .settings = SettingsShown::View,
       .options = {{"fullscreen", "", "Fill the screen"},
                   {"frames", "K", "Draw this many frames, then exit"},
                   {"screenshot", "F.png", "Save the last frame"}},
       .examples = "  orrery view collision --n 1e6\n"
                   "  orrery view snapshot_020.hdf5",
       .run = view_command},

      // run

      // forces

      // info

      // convert

      {.name = "render",
       .summary = "Make a picture or a video, with no display",
       .arguments = "SOURCE...",
       .fewest_arguments = 1,
       .settings = SettingsShown::View,
       .options = {{"out", "FILE", "A .png or an .mp4", true},
                   {"size", "WxH", "In pixels"},
                   {"until", "T", "The time of the picture, or of the video's end"},
                   {"seconds", "S", "The video's length"}},
       .examples = "  orrery render collision --until 1Gyr --out collision.png",
       .run = render_command},

      // bench

      {.name = "devices", .summary = "Describe the CPU and every GPU", .run = devices_command},

      // list
  };
  return kTable;
}

}  // namespace orrery::cli
