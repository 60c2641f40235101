"""The rule of the layers, as the lint applies it."""

import unittest

import lint


def fault(file, included):
    return lint.layer_fault(lint.ROOT / file, lint.ROOT / included)


class Layers(unittest.TestCase):
    def test_includes_may_point_down_or_stay_in_their_layer(self):
        self.assertIsNone(fault("memory/a.cpp", "backends/b.hpp"))
        self.assertIsNone(fault("graph/a.cpp", "graph/b.hpp"))
        self.assertIsNone(fault("tools/ls/a.cpp", "interop/include/sycl/sycl.hpp"))

    def test_includes_may_not_point_up(self):
        self.assertEqual(fault("graph/a.cpp", "memory/b.hpp"), "memory is above graph")
        self.assertEqual(fault("core/include/a.hpp", "interop/include/b.hpp"), "interop is above core")

    def test_private_headers_are_hidden_from_public_ones_and_from_tools(self):
        self.assertIn("private", fault("core/include/a.hpp", "core/queue/b.hpp"))
        self.assertIn("private", fault("tools/ls/a.cpp", "backends/b.hpp"))

    def test_both_kinds_of_include_are_followed(self):
        found = set(lint.included_files(lint.ROOT / "test/rules/rules.hpp"))
        self.assertEqual(found, {lint.ROOT / "interop/include/sycl/sycl.hpp"})
        found = set(lint.included_files(lint.ROOT / "test/rules/memory_rules_test.cpp"))
        self.assertEqual(found, {lint.ROOT / "test/rules/rules.hpp"})


unittest.main()
