#include "core/units.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <numbers>

#include "core/error.hpp"

using namespace orrery;
using enum Dimension;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

TEST_CASE("each system of units has its published G", "[sanitize]") {
  const auto g = [](const char* name) { return parse_units(name).gravitational_constant(); };
  CHECK(g("nbody") == 1);
  CHECK(g("SI") == 6.67430e-11);
  CHECK_THAT(g("galactic"), WithinRel(43009.17, 1e-6));
  CHECK_THAT(g("cluster"), WithinRel(4.300917e-3, 1e-6));
  CHECK_THAT(g("solar"), WithinRel(4 * std::numbers::pi * std::numbers::pi, 1e-4));
  CHECK_THAT(g("au,Msun,day"), WithinRel(0.01720209895 * 0.01720209895, 1e-9));
}

TEST_CASE("any length, mass and velocity make units, whose text reads back exactly", "[sanitize]") {
  CHECK(parse_units("kpc, 1e10 Msun, km/s") == kGalacticUnits);
  CHECK(parse_units("yr msun AU") == parse_units("solar"));
  for (const char* text :
       {"nbody", "solar", "au,kg,au/day", "3.085678e21cm,1.989e43g,1e5cm/s", "0.7Mpc,Mjup,ly/Gyr"}) {
    CHECK(parse_units(units_text(parse_units(text))) == parse_units(text));
  }
  CHECK(describe_units(kGalacticUnits) == "galactic (kpc, 1e10 Msun, km/s)");
  CHECK(unit_name(Time, kGalacticUnits) == "977.8 Myr");
  CHECK(unit_name(Time, parse_units("au,kg,au/day")) == "day");
}

TEST_CASE("bad units are refused", "[sanitize]") {
  CHECK_THROWS_WITH(parse_units("galatic"), ContainsSubstring("Did you mean 'galactic'"));
  for (const char* text :
       {"", "au,kg", "au,pc,km/s", "au,kg,km/s,yr", "au,kg,knots", "0au,kg,s", "-1au,kg,s", "1e300pc,kg,s"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_units(text), UsageError);
  }
}

TEST_CASE("quantities may carry a unit", "[sanitize]") {
  const Units solar = parse_units("solar");
  CHECK(parse_quantity("2.5", Time, {}) == 2.5);
  CHECK(parse_quantity("100yr", Time, solar) == 100);
  CHECK(parse_quantity("5e10 Msun", Mass, kGalacticUnits) == 5);
  CHECK_THAT(parse_quantity("2Gyr", Time, kGalacticUnits), WithinRel(2.045424, 1e-6));
  CHECK_THAT(parse_quantity("29.78 km/s", Velocity, solar), WithinRel(6.282, 1e-4));
  CHECK_THAT(parse_quantity("2/day", Rate, solar), WithinRel(730.5, 1e-15));
  CHECK_THAT(parse_quantity("40km/s/kpc", Rate, kGalacticUnits), WithinRel(40, 1e-12));
  CHECK_THROWS_WITH(parse_quantity("2Gyr", Time, {}), ContainsSubstring("N-body units"));
  CHECK_THROWS_WITH(parse_quantity("2kpc", Time, solar), ContainsSubstring("not a time"));
  for (const char* text : {"", "nan", "inf", "1e999", "yr", "1 2", "1e308Gyr"}) {
    CHECK_THROWS_AS(parse_quantity(text, Time, solar), UsageError);
  }
}

TEST_CASE("quantities are shown in the unit that suits their size", "[sanitize]") {
  CHECK(format_quantity(1.23456, Time, {}) == "1.235");
  CHECK(format_quantity(2, Time, kGalacticUnits) == "1.956 Gyr");
  CHECK(format_quantity(0.05, Length, kGalacticUnits) == "50 pc");
  CHECK(format_quantity(-220, Velocity, kGalacticUnits) == "-220 km/s");
  CHECK(format_quantity(5e7, Length, parse_units("si")) == "50000 km");
  CHECK(format_quantity(0, Time, parse_units("solar")) == "0 yr");
  CHECK(format_quantity(3.0035e-6, Mass, parse_units("solar")) == "1 Mearth");
}
