//! Reduces makefiles to the text that can affect a goal. Only what is known to be unrelated is omitted: comments, and
//! each rule with plain target names that the remaining text never mentions.

use std::collections::{HashMap, HashSet};

/// Make remakes its makefiles before any goal.
const IMPLICIT_GOALS: &[&str] = &["GNUmakefile", "makefile", "Makefile"];

enum BlockKind {
    /// A rule whose targets are plain names.
    Rule {
        targets: Vec<String>,
        has_computed_prerequisites: bool,
    },
    /// A line that calls a function after its colon. It may name any target.
    ComputedRule,
    PhonyDeclaration,
    Other,
}

struct Block {
    file_index: usize,
    kind: BlockKind,
    text: String,
}

/// Returns one excerpt for each of `texts`, or `None` if any rule may be needed. No `goals` means the default goal.
pub(super) fn extract_excerpts(texts: &[String], goals: &[String]) -> Option<Vec<String>> {
    if !goals.iter().all(|goal| is_plain_name(goal)) {
        return None;
    }
    let mut blocks = Vec::new();
    let mut pending_names: Vec<&str> = goals.iter().map(String::as_str).chain(IMPLICIT_GOALS.iter().copied()).collect();
    for (file_index, text) in texts.iter().enumerate() {
        blocks.extend(split_blocks(text, file_index));
    }
    let mut rules_by_target: HashMap<&str, Vec<&Block>> = HashMap::new();
    let mut files_with_rule = HashSet::new();
    for block in &blocks {
        match &block.kind {
            BlockKind::Rule { targets, .. } => {
                if goals.is_empty() && files_with_rule.insert(block.file_index) {
                    pending_names.push(&targets[0]);
                }
                for target in targets {
                    rules_by_target.entry(target).or_default().push(block);
                }
            }
            BlockKind::Other => pending_names.extend(split_names(&block.text)),
            BlockKind::ComputedRule => return None,
            BlockKind::PhonyDeclaration => {}
        }
    }
    let mut needed_targets = HashSet::new();
    while let Some(name) = pending_names.pop() {
        for rule in rules_by_target.remove(name).unwrap_or_default() {
            if matches!(rule.kind, BlockKind::Rule { has_computed_prerequisites: true, .. }) {
                return None;
            }
            needed_targets.insert(name);
            pending_names.extend(split_names(&rule.text).filter(|name| rules_by_target.contains_key(name)));
        }
    }
    let mut excerpts = vec![String::new(); texts.len()];
    for block in &blocks {
        let excerpt = &mut excerpts[block.file_index];
        match &block.kind {
            BlockKind::Rule { targets, .. } if !targets.iter().any(|name| needed_targets.contains(name.as_str())) => {}
            BlockKind::PhonyDeclaration => {
                for name in block.text.split_whitespace().filter(|name| needed_targets.contains(name)) {
                    excerpt.extend([".PHONY: ", name, "\n"]);
                }
            }
            _ => excerpt.push_str(&block.text),
        }
    }
    Some(excerpts)
}

fn split_blocks(text: &str, file_index: usize) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut define_depth = 0_usize;
    let mut line = String::new();
    // The final empty line ends a trailing continuation.
    for physical_line in text.lines().chain([""]) {
        line.extend([physical_line, "\n"]);
        let backslash_count = physical_line.bytes().rev().take_while(|byte| *byte == b'\\').count();
        if backslash_count % 2 == 1 {
            continue;
        }
        let text = std::mem::take(&mut line);
        if define_depth == 0 && (text.trim().is_empty() || text.starts_with('#')) {
            continue;
        }
        let is_recipe = text.starts_with('\t');
        if is_recipe && let Some(Block { kind: BlockKind::Rule { .. }, text: rule_text, .. }) = blocks.last_mut() {
            rule_text.push_str(&text);
            continue;
        }
        if !is_recipe && text.split_whitespace().take(3).any(|word| word == "define") {
            define_depth += 1;
        } else if !is_recipe && text.trim_start().starts_with("endef") {
            define_depth = define_depth.saturating_sub(1);
        }
        let kind = if is_recipe || define_depth > 0 { BlockKind::Other } else { classify_line(&text) };
        blocks.push(Block { file_index, kind, text });
    }
    blocks
}

fn classify_line(line: &str) -> BlockKind {
    let Some((targets, prerequisites)) = line.split_once(':') else { return BlockKind::Other };
    if targets.contains('=') || prerequisites.trim_start_matches(':').starts_with('=') {
        return BlockKind::Other;
    }
    // Make runs the functions in a rule's first line even if the rule is not needed.
    let has_function_call = prerequisites.split('$').skip(1).any(|reference| {
        let name = reference.trim_start_matches(['(', '{']).split([')', '}']).next().unwrap_or_default();
        !is_plain_name(name)
    });
    let has_computed_prerequisites = prerequisites.contains(['$', '%']);
    let targets: Vec<String> = targets.split_whitespace().map(String::from).collect();
    if has_function_call {
        BlockKind::ComputedRule
    } else if prerequisites.contains('=') {
        BlockKind::Other
    } else if targets == [".PHONY"] && !has_computed_prerequisites {
        BlockKind::PhonyDeclaration
    } else if !targets.is_empty() && targets.iter().all(|target| is_plain_name(target)) {
        BlockKind::Rule { targets, has_computed_prerequisites }
    } else {
        BlockKind::Other
    }
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

fn is_plain_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_character)
}

fn split_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_name_character(character)).filter(|name| !name.is_empty())
}
