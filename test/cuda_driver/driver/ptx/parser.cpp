#include <algorithm>
#include <cctype>
#include <cstring>
#include <stdexcept>

#include "program.hpp"

namespace cuda_test_driver::ptx {
namespace {

bool is_part_of_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || (c != 0 && std::strchr("._%$", c));
}

/// Without comments and line information.
std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//") || text.starts_with(".loc\t") || text.starts_with(".loc ") ||
        text.starts_with(".file")) {
      length = std::min(text.find('\n'), text.size());
    } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0) {
      while (is_part_of_word(text[0]) && length < text.size() && is_part_of_word(text[length])) ++length;
      words.emplace_back(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  return words;
}

Word number_in(const std::string& word) {
  const bool is_float = word.size() > 2 && word[0] == '0' && std::strchr("fFdD", word[1]);
  return is_float ? std::stoull(word.substr(2), nullptr, 16) : std::stoull(word, nullptr, 0);
}

struct Variable {
  std::string name;
  std::size_t alignment = 1;
  std::size_t element_bytes = 1;
  /// Zero for dynamic shared memory.
  std::size_t bytes = 0;
};

std::size_t place(const Variable& variable, std::size_t& end) {
  const std::size_t offset = (end + variable.alignment - 1) / variable.alignment * variable.alignment;
  end = offset + variable.bytes;
  return offset;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : words_(words_of(text)) {}

  std::shared_ptr<Module> read_module() {
    if (!accept(".version")) throw std::runtime_error("PTX starts with .version");
    module_->version = std::stod(take());
    while (at_ < words_.size()) {
      const std::string& word = take();
      if (word == ".target") module_->capability = std::stoi(take().substr(3));
      if (word == ".entry") read_kernel();
      if (word == ".func") skip_function();
      if (word == ".global" || word == ".const") read_global();
      if (word == ".shared") {
        const Variable variable = read_variable();
        shared_[variable.name] = variable;
      }
    }
    return module_;
  }

 private:
  const std::string& peek() const { return words_.at(at_); }
  const std::string& take() { return words_.at(at_++); }
  bool accept(std::string_view word) {
    const bool is_next = peek() == word;
    if (is_next) ++at_;
    return is_next;
  }

  void skip_function() {
    while (peek() != "{" && peek() != ";") ++at_;
    for (int depth = take() == "{" ? 1 : 0; depth > 0; ++at_) depth += (peek() == "{") - (peek() == "}");
  }

  Variable read_variable() {
    Variable variable;
    bool describes_pointee = false;
    while (peek().starts_with('.')) {
      const std::string& word = take();
      describes_pointee = describes_pointee || word.starts_with(".ptr");
      if (word.ends_with(".align")) {
        const std::size_t alignment = number_in(take());
        if (!describes_pointee) variable.alignment = alignment;
      } else if (word.size() > 2 && std::isdigit(static_cast<unsigned char>(word[2])) != 0) {
        variable.element_bytes = std::stoul(word.substr(2)) / 8;
      }
    }
    variable.name = take();
    variable.alignment = std::max(variable.alignment, variable.element_bytes);
    variable.bytes = variable.element_bytes;
    if (accept("[")) {
      variable.bytes *= peek() == "]" ? 0 : number_in(take());
      accept("]");
    }
    return variable;
  }

  void read_global() {
    const Variable variable = read_variable();
    std::vector<std::byte>& storage = module_->variables.emplace_back(variable.bytes + variable.alignment);
    std::size_t next = -reinterpret_cast<Word>(storage.data()) % variable.alignment;
    globals_[variable.name] = reinterpret_cast<Word>(&storage[next]);
    if (!accept("=")) return;
    accept("{");
    do {
      const Word value = read_constant();
      std::memcpy(&storage.at(next), &value, variable.element_bytes);
      next += variable.element_bytes;
    } while (accept(","));
  }

  /// A number, an address, or the byte of an address that a mask picks.
  Word read_constant() {
    if (accept("-")) return -read_constant();
    const std::string& word = take();
    Word value = word == "generic" ? ~Word{0} : globals_.contains(word) ? globals_[word] : number_in(word);
    if (accept("(")) {
      const Word mask = value;
      value = (read_constant() & mask) / (mask & -mask);
      accept(")");
    }
    return accept("+") ? value + read_constant() : value;
  }

  void read_kernel() {
    const std::string& name = take();
    kernel_ = &module_->kernels[name];
    kernel_->name = name;
    names_.clear();
    for (const std::string_view special : special_registers) register_named(std::string(special));
    while (!accept("{")) {
      const std::string& word = take();
      if (word == ".param") {
        const Variable variable = read_variable();
        kernel_->parameters.push_back({place(variable, kernel_->parameter_bytes), variable.bytes});
        names_[variable.name] = {.constant = kernel_->parameters.back().offset};
      } else if (word == ".maxntid") {
        for (kernel_->most_threads = number_in(take()); accept(",");)
          kernel_->most_threads *= number_in(take());
      }
    }
    read_body();
  }

  void read_body() {
    std::map<std::string, Word> labels;
    std::vector<std::pair<std::size_t, std::string>> branches;
    for (int depth = 1; depth > 0;) {
      if (peek() == "{" || peek() == "}") {
        depth += take() == "{" ? 1 : -1;
      } else if (accept(".local") || accept(".shared")) {
        std::size_t& end = words_[at_ - 1] == ".local" ? kernel_->local_bytes : kernel_->shared_bytes;
        const Variable variable = read_variable();
        names_[variable.name] = {.constant = place(variable, end)};
        accept(";");
      } else if (peek().starts_with('.')) {
        while (take() != ";") continue;
      } else if (words_.at(at_ + 1) == ":") {
        labels[take()] = kernel_->instructions.size();
        ++at_;
      } else {
        read_instruction();
        if (kernel_->instructions.back().kind == Instruction::Kind::branch)
          branches.emplace_back(kernel_->instructions.size() - 1, words_[at_ - 2]);
      }
    }
    kernel_->instructions.emplace_back().kind = Instruction::Kind::exit;
    for (const auto& [index, label] : branches)
      kernel_->instructions[index].sources = {{.constant = labels.at(label)}};
  }

  void read_instruction() {
    using Kind = Instruction::Kind;
    Instruction& instruction = kernel_->instructions.emplace_back();
    if (accept("@")) instruction.guard = read_operand();
    instruction.opcode = take();
    decode(instruction);
    if (instruction.kind == Kind::unknown || instruction.kind == Kind::branch) {
      while (take() != ";") continue;
      return;
    }
    bool is_result = instruction.kind != Kind::barrier && !instruction.opcode.starts_with("bar");
    for (; !accept(";"); is_result = false) {
      accept(",");
      std::vector<Operand>& list = is_result && peek() != "[" ? instruction.results : instruction.sources;
      const bool is_vector = accept("{");
      if (is_vector && instruction.kind == Kind::arithmetic)
        instruction.kind = is_result ? Kind::unpack : Kind::pack;
      do {
        list.push_back(read_operand());
      } while (accept(is_vector ? "," : "|"));
      if (is_vector) accept("}");
    }
  }

  Operand read_operand() {
    const bool is_address = accept("[");
    const bool is_negated = accept("!");
    Operand operand;
    if (peek() == "-" || std::isdigit(static_cast<unsigned char>(peek()[0])) != 0 ||
        globals_.contains(peek())) {
      operand.constant = read_constant();
    } else {
      operand = named(take());
    }
    if (accept("+")) operand.constant += read_constant();
    operand.is_negated = is_negated;
    if (is_address) accept("]");
    return operand;
  }

  Operand named(const std::string& name) {
    if (const auto known = names_.find(name); known != names_.end()) return known->second;
    const auto shared = shared_.find(name);
    if (shared == shared_.end()) return register_named(name);
    if (shared->second.bytes == 0) return names_.at(std::string(special_registers.back()));
    return names_[name] = {.constant = place(shared->second, kernel_->shared_bytes)};
  }

  Operand register_named(const std::string& name) {
    return names_[name] = {.index = static_cast<int>(kernel_->registers++)};
  }

  std::vector<std::string> words_;
  std::size_t at_ = 0;
  std::shared_ptr<Module> module_ = std::make_shared<Module>();
  std::map<std::string, Word> globals_;
  /// A kernel has those of the module's that it names.
  std::map<std::string, Variable> shared_;
  Kernel* kernel_ = nullptr;
  std::map<std::string, Operand> names_;
};

}  // namespace

std::shared_ptr<Module> parse(std::string_view text) { return Parser(text).read_module(); }

}  // namespace cuda_test_driver::ptx
