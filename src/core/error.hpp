#pragma once

#include <exception>
#include <stdexcept>

namespace orrery {

// The work failed. The message names the cause, and is shown to the user as it is. Exit code 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The request made no sense: an unknown name, a value out of range. Exit code 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Someone asked for the work to stop. See WorkControl.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

}  // namespace orrery
