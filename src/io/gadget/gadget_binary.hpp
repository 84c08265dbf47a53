#pragma once

#include "io/formats.hpp"

namespace orrery {

bool is_gadget1(const InputFile& file);
bool is_gadget2(const InputFile& file);
void read_gadget(InputFile& file, const SourceSettings& settings, FileContents& contents);

}  // namespace orrery
