//! The part of the traversal that expands words into their possible values.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use wildmatch::WildMatch;

use super::token::{Expansion, Parameter, Token, Word, WordPart};
use super::traversal::{ELEMENT_COST, Traversal};
use super::value::Value;

/// The number of combinations of possible values for which one command is visited.
const MAX_SELECTIONS: usize = 64;
/// The maximum combined length of the value and the pattern in `${name%pattern}`.
const MAX_PATTERN_MATCH_BYTES: usize = 1024;

/// Chooses one possible value for each variable and substitution in a command.
#[derive(Default)]
pub(super) struct Selection {
    /// A mixed-radix number, with one digit for each choice.
    index: usize,
    combination_count: usize,
    variable_choices: HashMap<String, usize>,
    /// The outputs of each substitution, by the address of its tokens, so that it is traversed once.
    outputs: HashMap<*const Token, Rc<[Value]>>,
}

impl Selection {
    fn choose_index(&mut self, value_count: usize) -> usize {
        let choice = self.index / self.combination_count % value_count;
        self.combination_count = self.combination_count.saturating_mul(value_count);
        choice
    }
}

/// Collects the fields of one word.
#[derive(Default)]
struct FieldBuilder {
    fields: Vec<Value>,
    current: Option<Value>,
    is_splitting: bool,
    has_glob: bool,
}

impl FieldBuilder {
    fn append_value(&mut self, value: &Value) {
        self.current.get_or_insert_default().append_value(value);
    }

    fn append_text(&mut self, text: &str) {
        let current = self.current.get_or_insert_default();
        current.text.push_str(text);
        current.is_optional = false;
    }

    fn end_field(&mut self) {
        self.fields.extend(self.current.take());
    }

    fn append_expansion(&mut self, value: &Value, is_quoted: bool) {
        if is_quoted || !self.is_splitting {
            self.append_value(&Value { is_optional: false, ..value.clone() });
        } else if value.text.len() == 1 && !value.is_known() {
            self.append_value(&Value { is_optional: true, ..value.clone() });
        } else {
            self.has_glob |= value.text.contains(['*', '?']);
            for (index, text) in value.text.split([' ', '\t', '\n']).enumerate() {
                if index > 0 {
                    self.end_field();
                }
                if !text.is_empty() {
                    self.append_value(&value.derive_value(text));
                }
            }
        }
    }
}

impl Traversal<'_> {
    /// Calls `expand` once for each combination of the values that it selects.
    /// Returns true if there are more than `MAX_SELECTIONS`.
    pub(super) fn enumerate_selections(&mut self, mut expand: impl FnMut(&mut Self, &mut Selection)) -> bool {
        let mut selection = Selection::default();
        let mut selection_count = 1;
        while selection.index < selection_count.min(MAX_SELECTIONS) && self.budget.consume_units(ELEMENT_COST) {
            selection.combination_count = 1;
            selection.variable_choices.clear();
            expand(self, &mut selection);
            selection_count = selection_count.max(selection.combination_count);
            selection.index += 1;
        }
        selection_count > MAX_SELECTIONS
    }

    /// Returns the fields of `words` for each combination of possible values.
    pub(super) fn expand_alternatives(&mut self, words: &[&Word]) -> Vec<Vec<Value>> {
        let mut alternatives = Vec::new();
        let has_overflow = self.enumerate_selections(|traversal, selection| {
            alternatives.push(words.iter().flat_map(|word| traversal.expand_to_fields(word, selection)).collect());
        });
        if has_overflow {
            alternatives.insert(0, vec![Value::create_overflow()]);
        }
        alternatives
    }

    /// Returns the possible values of `word` where the shell does not split it.
    pub(super) fn expand_unsplit(&mut self, word: &Word) -> Vec<Value> {
        let mut values = Vec::new();
        self.enumerate_selections(|traversal, selection| values.push(traversal.expand_to_value(word, selection)));
        values
    }

    pub(super) fn expand_to_value(&mut self, word: &Word, selection: &mut Selection) -> Value {
        let mut builder = FieldBuilder::default();
        self.append_word(word, &mut builder, selection);
        builder.current.unwrap_or_default()
    }

    pub(super) fn expand_to_fields(&mut self, word: &Word, selection: &mut Selection) -> Vec<Value> {
        let mut builder = FieldBuilder { is_splitting: true, ..FieldBuilder::default() };
        self.append_word(word, &mut builder, selection);
        builder.end_field();
        if !builder.has_glob {
            return builder.fields;
        }
        let cwd = self.select_variable("PWD", selection);
        let mut fields = Vec::new();
        for field in builder.fields {
            let field_count = fields.len();
            if field.text.contains(['*', '?'])
                && let Some(pattern) = field.resolve_path(&cwd)
            {
                fields.extend(self.visitor.expand_glob(pattern.as_path()).iter().map(|path| pattern.derive_path(path)));
            }
            if fields.len() == field_count {
                fields.push(field);
            }
        }
        fields
    }

    pub(super) fn select_variable(&mut self, name: &str, selection: &mut Selection) -> Value {
        let value = match (self.scope.get_values(name), name.parse::<usize>()) {
            (_, Ok(position @ 1..)) => self.scope.arguments.get(position - 1).cloned().unwrap_or_default(),
            ([], _) => Self::get_inherited_value(self.visitor, name),
            ([value], _) => value.clone(),
            (values, _) => {
                let choice = selection.variable_choices.get(name).copied();
                let choice = choice.unwrap_or_else(|| selection.choose_index(values.len()));
                selection.variable_choices.insert(name.to_owned(), choice);
                values[choice % values.len()].clone()
            }
        };
        if self.budget.consume_units(value.text.len()) { value } else { Value::create_unknown() }
    }

    fn append_word(&mut self, word: &Word, builder: &mut FieldBuilder, selection: &mut Selection) {
        for (index, part) in word.parts.iter().enumerate() {
            let text_length = match part {
                WordPart::Unquoted(text) | WordPart::SingleQuoted(text) | WordPart::Quoted(text) => text.len(),
                _ => 0,
            };
            if !self.budget.consume_units(ELEMENT_COST + text_length) {
                return;
            }
            match part {
                WordPart::Unquoted(text) if index == 0 && (text == "~" || text.starts_with("~/")) => {
                    builder.append_value(&self.select_variable("HOME", selection));
                    builder.has_glob |= text.contains(['*', '?']);
                    builder.append_text(&text[1..]);
                }
                WordPart::Unquoted(text) => {
                    builder.has_glob |= text.contains(['*', '?']);
                    builder.append_text(text);
                }
                WordPart::SingleQuoted(text) | WordPart::Quoted(text) => builder.append_text(text),
                WordPart::Extended(expansion) => self.append_expansion(expansion, builder, selection),
                _ => builder.append_value(&Value::create_unknown()),
            }
        }
    }

    fn append_expansion(&mut self, expansion: &Expansion, builder: &mut FieldBuilder, selection: &mut Selection) {
        match expansion {
            Expansion::Parameter(parameter) => self.append_parameter(parameter, builder, selection),
            Expansion::BashString { text, .. } => builder.append_text(text),
            Expansion::Arithmetic { expression, .. } => {
                self.expand_to_value(expression, selection);
                builder.append_value(&Value::create_unknown());
            }
            Expansion::Array(words) => {
                let elements: Vec<Value> =
                    words.iter().flat_map(|word| self.expand_to_fields(word, selection)).collect();
                builder.append_value(&Value::join_values(&elements));
            }
            Expansion::Commands { opener, tokens, is_quoted } => {
                let outputs = selection.outputs.entry(tokens.as_ptr()).or_insert_with(|| {
                    let mut outputs = self.capture_outputs(|traversal| traversal.traverse_tokens(tokens));
                    outputs.dedup();
                    if outputs.is_empty() { [Value::create_unknown()].into() } else { outputs.into() }
                });
                let outputs = outputs.clone();
                let output = &outputs[selection.choose_index(outputs.len())];
                if *opener != "$(" {
                    builder.append_value(&Value { source_file: output.source_file.clone(), ..Value::create_unknown() });
                } else if self.budget.consume_units(output.text.len() * 2) {
                    builder.append_expansion(output, *is_quoted);
                }
            }
        }
    }

    fn append_parameter(&mut self, parameter: &Parameter, builder: &mut FieldBuilder, selection: &mut Selection) {
        let Parameter { name, operator, operand, .. } = parameter;
        if matches!(name.as_str(), "@" | "*") && operator.is_empty() && parameter.prefix.is_none() {
            return self.append_arguments(parameter, builder);
        }
        let subscript = parameter.subscript.as_ref().map(|word| self.expand_to_value(word, selection).text);
        let mut value = self.select_variable(name, selection);
        let is_set =
            value.text != Value::create_unknown().text && !(operator.starts_with(':') && value.text.is_empty());
        // The runner quotes the paths that it passes, so an inherited path is never split.
        let is_inherited_path = self.scope.get_values(name).is_empty() && Path::new(&value.text).has_root();
        let operand = self.expand_to_value(operand, selection);
        match *operator {
            _ if parameter.prefix.is_some() => value = Value::create_unknown(),
            ":-" | "-" if !is_set => value = operand,
            ":=" | "=" if !is_set => {
                self.scope.set_value(name, operand.clone());
                value = operand;
            }
            ":+" | "+" => value = if is_set { operand } else { Value::create_unknown() },
            "" | ":-" | "-" | ":=" | "=" | ":?" | "?" => {}
            _ => value = self.remove_pattern(&value, operator, &operand).unwrap_or_else(Value::create_unknown),
        }
        // An array is stored as its elements joined by spaces.
        let is_element_list = matches!(subscript.as_deref(), Some("@" | "*"));
        let is_quoted = !is_element_list && (parameter.is_quoted || is_inherited_path);
        let is_within_budget = is_quoted || self.budget.consume_units(value.text.matches(' ').count() * ELEMENT_COST);
        if is_within_budget {
            builder.append_expansion(&value, is_quoted);
        }
    }

    fn append_arguments(&mut self, parameter: &Parameter, builder: &mut FieldBuilder) {
        let arguments = self.scope.arguments.clone();
        if !self.budget.consume_units(arguments.iter().map(|value| value.text.len() + ELEMENT_COST).sum()) {
            return;
        }
        if !builder.is_splitting || (parameter.name == "*" && parameter.is_quoted) {
            return builder.append_value(&Value::join_values(&arguments));
        }
        // `"$@"` without arguments yields no field.
        if builder.current.as_ref().is_some_and(|current| current.text.is_empty()) {
            builder.current = None;
        }
        for (index, argument) in arguments.iter().enumerate() {
            if index > 0 {
                builder.end_field();
            }
            builder.append_expansion(argument, parameter.is_quoted);
        }
    }

    /// Evaluates the operators `%`, `%%`, `#` and `##`.
    fn remove_pattern(&mut self, value: &Value, operator: &str, pattern: &Value) -> Option<Value> {
        let text = &value.text;
        let is_supported = operator.starts_with(['%', '#']) && pattern.is_known() && !pattern.text.contains('[');
        if !is_supported || !value.is_known() || text.len() + pattern.text.len() > MAX_PATTERN_MATCH_BYTES {
            return None;
        }
        if !self.budget.consume_units(text.len() * text.len() * pattern.text.len() / 8) {
            return None;
        }
        let glob = WildMatch::new(&pattern.text);
        let removes_suffix = operator.starts_with('%');
        let splits = (0..=text.len()).filter_map(|index| text.split_at_checked(index));
        let mut remainders = splits.filter_map(|(head, tail)| {
            let (removed, remainder) = if removes_suffix { (tail, head) } else { (head, tail) };
            glob.matches(removed).then_some(remainder)
        });
        let remainder = if matches!(operator, "%" | "##") { remainders.next_back() } else { remainders.next() };
        Some(value.derive_value(remainder.unwrap_or(text)))
    }
}
