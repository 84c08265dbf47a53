#pragma once

#include "scenes/models/model.hpp"
#include "scenes/scene_document.hpp"
#include "scenes/scene_table.hpp"

namespace orrery {

// One [[component]] of a scene file: a model, and where it goes.
class Component {
 public:
  // Finds the model, and reads its particle file if it has one.
  Component(const Section& section, const std::filesystem::path& folder, const FileReader& read_file);

  // Reads the other keys, which need the scene's units.
  void read(const Units& units);

  const Model& model() const { return *model_; }
  const Snapshot* file() const { return model_->file() != nullptr ? &model_->file()->bodies : nullptr; }
  bool labels_bodies() const { return model_->labels_bodies(); }
  double share() const { return share_; }
  // Empty if it takes a share of the scene's n.
  std::optional<size_t> fixed_count() const;
  std::optional<double> softening() const { return softening_; }  // if the scene states one

  Placed generate(const Slot& slot) const;

 private:
  // As typed: angles in degrees, and a choice of ways to give the size and the phase.
  struct OrbitKeys {
    std::string around;
    std::optional<double> pericentre;
    std::optional<double> semi_major_axis;
    std::optional<double> distance;
    double eccentricity = 0;
    double inclination = 0;
    double node = 0;
    double argument = 0;
    double anomaly = 0;
  };

  std::vector<Parameter> parameters();
  Orbit orbit() const;
  Motion origin(const Slot& slot, const PointMass& own) const;

  const Section* section_;
  std::unique_ptr<Model> model_;
  std::string model_name_;
  std::string name_;
  std::optional<double> softening_;
  std::string kind_;
  double share_ = 1;
  std::optional<int64_t> count_;
  Motion offset_;
  double inclination_ = 0;
  double node_ = 0;
  double argument_ = 0;
  OrbitKeys orbit_;
};

}  // namespace orrery
