#pragma once

// What a program that links Orrery::sim includes. It is installed with the headers that it leads to, none of
// which may include another library's.

#include "driver/driver.hpp"
#include "driver/source.hpp"
#include "io/formats.hpp"
#include "sim/simulation.hpp"
