#pragma once

// What a snapshot says of the run that wrote it. The codes keep the same facts under different names.

#include "io/gadget/parts.hpp"
#include "io/hdf5/hdf5_objects.hpp"

namespace orrery::hdf5 {

using Names = std::initializer_list<const char*>;

// The first of these attributes in the first of these groups that has one.
std::optional<double> find_number(const Group& file, Names groups, Names attributes);

bool is_from_swift(const Group& file);

// The units of one snapshot, from its header and from the attributes of its datasets.
class StatedUnits {
 public:
  StatedUnits(const Group& file, double scale_factor);

  // The first dataset that states a unit of some dimension sets the snapshot's. Returns what takes this
  // dataset's numbers into that unit.
  double factor_for(const Dataset& dataset, Dimension dimension);

  void apply(const Group& file, FileContents& contents) const;

  bool has_cosmological_factors() const { return has_factors_; }

 private:
  double a_;
  std::optional<double> h_;
  std::map<Dimension, double> in_cgs_;
  double h_in_length_ = 1;
  bool has_factors_ = false;
  bool lacks_h_ = false;
  std::string unknown_unit_;  // the first that a dataset states in words which are not understood
};

// Each code's softenings, as Plummer lengths in the snapshot's unit of length.
class StatedSoftenings {
 public:
  StatedSoftenings(const Group& file, const PartHeader& run);

  // For `count` bodies of one type, from `first` on.
  void read(const Group& group, size_t type, size_t first, size_t count, StatedUnits& units,
            Snapshot& bodies) const;

  // Gives the bodies for which the file states nothing the mean of the others.
  static void fill_gaps(FileContents& contents);

 private:
  std::vector<std::optional<double>> by_type_;
  double stored_per_plummer_ = 1;  // in a dataset
};

}  // namespace orrery::hdf5
