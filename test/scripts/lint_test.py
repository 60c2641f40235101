"""The rules of the layers and of the folders, as the lint applies them."""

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

    def test_only_the_tbb_backend_sees_the_kernel_language(self):
        self.assertIsNone(fault("backends/tbb/a.cpp", "core/include/sycl/b.hpp"))
        self.assertEqual(fault("backends/tbb/a.cpp", "core/kernel/b.hpp"), "core is above backends")
        self.assertEqual(fault("backends/cuda/a.cpp", "core/include/sycl/b.hpp"), "core is above backends")

    def test_private_headers_are_hidden_from_public_ones_and_from_tools(self):
        self.assertIn("private", fault("core/include/a.hpp", "core/queue/b.hpp"))
        self.assertIn("private", fault("tools/ls/a.cpp", "backends/b.hpp"))

    def test_both_kinds_of_include_are_followed(self):
        found = set(lint.included_files(lint.ROOT / "test/rules/rules.hpp"))
        self.assertEqual(found, {lint.ROOT / "interop/include/sycl/sycl.hpp"})
        found = set(lint.included_files(lint.ROOT / "test/rules/memory_rules_test.cpp"))
        self.assertEqual(found, {lint.ROOT / "test/rules/rules.hpp"})


def cycle(*includes):
    found = lint.folder_cycle((lint.ROOT / file, lint.ROOT / included) for file, included in includes)
    return {str(file.relative_to(lint.ROOT)) for file, _ in found}


class Folders(unittest.TestCase):
    def test_siblings_may_include_each_other_one_way(self):
        self.assertEqual(cycle(("core/a/1.cpp", "core/b/2.hpp"), ("core/a/1.cpp", "core/c/3.hpp"),
                               ("core/b/2.hpp", "core/c/3.hpp"), ("core/c/3.hpp", "core/c/4.hpp")), set())

    def test_a_cycle_through_several_siblings_is_shown_by_one_include_of_each(self):
        self.assertEqual(cycle(("core/a/1.cpp", "core/b/2.hpp"), ("core/b/3.cpp", "core/c/4.hpp"),
                               ("core/c/5.cpp", "core/a/6.hpp"), ("core/d/7.cpp", "core/a/6.hpp")),
                         {"core/a/1.cpp", "core/b/3.cpp", "core/c/5.cpp"})

    def test_the_rule_holds_at_any_depth(self):
        self.assertEqual(cycle(("tools/x/a/deep/1.cpp", "tools/x/b/2.hpp"), ("tools/x/b/3.cpp", "tools/x/a/4.hpp")),
                         {"tools/x/a/deep/1.cpp", "tools/x/b/3.cpp"})

    def test_a_folders_own_files_are_no_sibling_of_its_subfolders(self):
        self.assertEqual(cycle(("backends/1.cpp", "backends/a/2.hpp"), ("backends/a/2.hpp", "backends/3.hpp")), set())


unittest.main()
