#include "inspect/gpus/brands.h"

#include <gtest/gtest.h>

namespace kernlink::gpus {
namespace {

Machine machineWith(const char *product, uint32_t branch) {
  return {{.sm = 86}, Driver{model::Vendor::Nvidia, {branch, 104, 5}}, {}, product};
}

TEST(Requirements, HoldIfAllConditionsOfOneAlternativeDo) {
  constexpr const char *kOfCuda13 = "cuda>=13.0 brand=tesla,driver>=535,driver<536";
  EXPECT_TRUE(meets(machineWith("RTX 3060", 580), kOfCuda13));
  EXPECT_TRUE(meets(machineWith("A10", 535), kOfCuda13));
  EXPECT_FALSE(meets(machineWith("A10", 550), kOfCuda13));
  EXPECT_FALSE(meets(machineWith("RTX 3060", 535), kOfCuda13));
  EXPECT_FALSE(meets(machineWith("RTX A6000", 535), kOfCuda13));
  EXPECT_FALSE(meets(machineWith("A10", 580), "cuda>=13.1"));
  EXPECT_FALSE(meets(machineWith("A10", 580), "arch>=9.0"));
}

TEST(Requirements, WhatWeWereNotToldHolds) {
  EXPECT_TRUE(meets({{.sm = 86}}, "cuda>=13.1"));
  EXPECT_TRUE(meets(machineWith("", 535), "brand=tesla"));
}

} // namespace
} // namespace kernlink::gpus
