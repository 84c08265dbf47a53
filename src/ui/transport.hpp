#pragma once

#include "ui/app.hpp"

namespace orrery::ui {

void add_transport_commands(App& app);

// The bar along the bottom, `gap` above the edge. Gives its top.
float draw_transport(App& app, float gap, const std::function<void()>& draw_middle);

// What the worker is busy with, above `bottom`, if it takes long enough to notice.
void draw_activity(App& app, float bottom);

// For example "65,536 bodies  ·  NVIDIA H100  ·  tensor".
std::string describe_run(const WorkerStatus& status);

}  // namespace orrery::ui
