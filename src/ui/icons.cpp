#include "ui/icons.hpp"

#include <initializer_list>

namespace orrery::ui {
namespace {

// Draws in a square that runs from -1 to 1, with y downwards.
struct Pen {
  ImDrawList& list;
  ImVec2 center;
  float radius;
  ImU32 color;

  ImVec2 at(ImVec2 point) const { return center + point * radius; }
  void path(std::initializer_list<ImVec2> points) const {
    for (const ImVec2 point : points) list.PathLineTo(at(point));
  }
  void stroke(ImDrawFlags flags = 0) const { list.PathStroke(color, flags, 0.2F * radius); }
  void line(std::initializer_list<ImVec2> points, ImDrawFlags flags = 0) const {
    path(points);
    stroke(flags);
  }
  // Clockwise.
  void fill(std::initializer_list<ImVec2> points) const {
    path(points);
    list.PathFillConvex(color);
  }
  void box(ImVec2 from, ImVec2 to) const { list.AddRectFilled(at(from), at(to), color, 0.15F * radius); }
  void arc(ImVec2 middle, float size, float from, float to) const {
    list.PathArcTo(at(middle), size * radius, from, to, 20);
  }
  void disc(ImVec2 middle, float size) const { list.AddCircleFilled(at(middle), size * radius, color, 24); }
};

}  // namespace

void draw_icon(ImDrawList& list, Icon icon, ImVec2 center, float size, ImU32 color) {
  const Pen pen{list, center, size / 2, color};
  switch (icon) {
    case Icon::Play:
      return pen.fill({{-0.55F, -0.85F}, {0.9F, 0}, {-0.55F, 0.85F}});
    case Icon::Pause:
      pen.box({-0.65F, -0.78F}, {-0.18F, 0.78F});
      return pen.box({0.18F, -0.78F}, {0.65F, 0.78F});
    case Icon::Step:
      pen.fill({{-0.7F, -0.72F}, {0.35F, 0}, {-0.7F, 0.72F}});
      return pen.box({0.42F, -0.72F}, {0.72F, 0.72F});
    case Icon::Reset:
      pen.arc({0, 0}, 0.75F, -2.45F, 2.7F);
      pen.stroke();
      return pen.fill({{-0.92F, -0.9F}, {-0.17F, -0.15F}, {-0.92F, -0.15F}});
    case Icon::Camera:
      pen.line({{-0.95F, -0.5F},
                {-0.5F, -0.5F},
                {-0.3F, -0.8F},
                {0.3F, -0.8F},
                {0.5F, -0.5F},
                {0.95F, -0.5F},
                {0.95F, 0.75F},
                {-0.95F, 0.75F}},
               ImDrawFlags_Closed);
      return pen.disc({0, 0.1F}, 0.34F);
    case Icon::Record:
      pen.arc({0, 0}, 0.88F, 0, 6);
      pen.stroke(ImDrawFlags_Closed);
      return pen.disc({0, 0}, 0.48F);
    case Icon::Stop:
      return pen.box({-0.65F, -0.65F}, {0.65F, 0.65F});
    case Icon::Expand:
      for (const ImVec2 corner : {ImVec2(-1, -1), ImVec2(1, -1), ImVec2(1, 1), ImVec2(-1, 1)}) {
        pen.line({corner * ImVec2(0.25F, 0.78F), corner * 0.78F, corner * ImVec2(0.78F, 0.25F)});
      }
      return;
    case Icon::Help:
      pen.arc({0, -0.4F}, 0.44F, -3.1F, 0.9F);
      pen.line({{0, 0.15F}, {0, 0.4F}});
      return pen.disc({0, 0.78F}, 0.15F);
    case Icon::Minus:
      return pen.line({{-0.6F, 0}, {0.6F, 0}});
    case Icon::Plus:
      pen.line({{-0.6F, 0}, {0.6F, 0}});
      return pen.line({{0, -0.6F}, {0, 0.6F}});
    case Icon::Close:
      pen.line({{-0.6F, -0.6F}, {0.6F, 0.6F}});
      return pen.line({{-0.6F, 0.6F}, {0.6F, -0.6F}});
    case Icon::Down:
      return pen.line({{-0.6F, -0.25F}, {0, 0.35F}, {0.6F, -0.25F}});
    case Icon::Folder:
      pen.box({-0.9F, -0.75F}, {0, -0.2F});
      return pen.box({-0.9F, -0.48F}, {0.9F, 0.72F});
  }
}

}  // namespace orrery::ui
