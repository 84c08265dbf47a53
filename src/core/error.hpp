#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace orrery {

// What went wrong, for a program to act on. Nothing may go by an error's text.
enum class ErrorCode {
  Failed,      // nothing more particular
  BadRequest,  // the same, for a UsageError
  UnknownName,
  BadValue,
  TimeOutOfReach,
  UnitsNeeded,
  ColumnsNeeded,
  FileExists,
  OtherRun,
  DamagedState,
  OutOfMemory,
  CoincidentBodies,
  Overflow,
  Stall,
  Interrupted,
  DamagedFile,
  UnsupportedFile,
  CannotWrite,
  OutputInUse,
  BodyNeeded,
  NoSuchBody,
};

// For example "units-needed".
std::string_view code_name(ErrorCode code);

// A setting that would get past an error. It reads as one sentence: the lead, then the setting.
struct Suggestion {
  std::string lead;  // "To replace it, give"
  std::string key;
  std::string value;  // empty if the user has to choose one
};

// How an interface writes a setting: "--units solar" on the command line, units="solar" in Python.
using Spelling = std::function<std::string(const Suggestion&)>;

// The work failed. Exit code 1.
class Error : public std::runtime_error {
 public:
  explicit Error(std::string cause) : Error(ErrorCode::Failed, std::move(cause)) {}
  Error(ErrorCode code, std::string cause, std::vector<Suggestion> suggestions = {});

  ErrorCode code() const { return details_->code; }
  const std::string& cause() const { return details_->cause; }
  const std::vector<Suggestion>& suggestions() const { return details_->suggestions; }

  // The cause, then the suggestions. what() is the same, with each setting spelt as key=value.
  std::string describe(const Spelling& spell) const;

  // The same error, with "context: " before its cause.
  Error within(std::string_view context) const;

 private:
  struct Details {
    ErrorCode code;
    std::string cause;
    std::vector<Suggestion> suggestions;
  };

  // Shared, because copying an exception must not throw.
  std::shared_ptr<const Details> details_;
};

// The request made no sense: an unknown name, a value out of range. Exit code 2.
class UsageError : public Error {
 public:
  using Error::Error;
  explicit UsageError(std::string cause) : Error(ErrorCode::BadRequest, std::move(cause)) {}
  explicit UsageError(const Error& error) : Error(error) {}
};

// Someone asked for the work to stop. See WorkControl.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

}  // namespace orrery
