#pragma once

#include "io/formats.hpp"

namespace orrery {

bool is_nemo(const InputFile& file);
void read_nemo(InputFile& file, const SourceSettings& settings, FileContents& contents);

bool is_npy(const InputFile& file);
void read_npy(InputFile& file, const SourceSettings& settings, FileContents& contents);

bool is_npz(const InputFile& file);
void read_npz(InputFile& file, const SourceSettings& settings, FileContents& contents);

}  // namespace orrery
