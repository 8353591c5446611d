#pragma once

#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "tests/support/process.hpp"
#include "tests/support/processes.hpp"

namespace cotenant::testing {

// For tests of programs that run on a mock of the driver and of CUPTI.
class Mocked : public ::testing::Test {
 protected:
  void SetUp() override {
    if (mock_.empty()) GTEST_SKIP() << "built without CUPTI's headers";
  }

  // A Python program in which `gpu` is the mock.
  std::string python(const std::string& body) {
    return scratch_.write(
        "program.py",
        "import ctypes, os, subprocess, sys, time\nsys.dont_write_bytecode = True\nsys.path.append('" +
            std::filesystem::absolute("examples").string() + "')\ngpu = ctypes.CDLL('" + mock_.string() +
            "')\n" + body);
  }

  std::filesystem::path mock_ = MOCK_CUDA;
  Scratch scratch_;
};

}  // namespace cotenant::testing
