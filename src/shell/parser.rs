//! Builds a syntax tree from the tokens of `tokenize_bash`. It skips misplaced tokens, so no command is lost.

use super::token::{Expansion, Token, Word};

const MAX_COMPOUND_DEPTH: usize = 32;

pub(super) type List<'a> = Vec<Pipeline<'a>>;

pub(super) struct Pipeline<'a> {
    pub condition: Condition,
    pub nodes: Vec<Node<'a>>,
    pub is_background: bool,
}

/// When a pipeline runs, relative to the one before it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Condition {
    Always,
    OnSuccess,
    OnFailure,
}

/// A simple or compound command.
pub(super) struct Node<'a> {
    pub kind: NodeKind<'a>,
    pub words: Vec<&'a Word>,
    pub bodies: Vec<List<'a>>,
    pub redirects: Vec<Redirect<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum NodeKind<'a> {
    Simple,
    Group,
    Subshell,
    /// `bodies` alternates between conditions and branches, and may end with the `else` branch.
    If,
    /// `while` or `until`.
    While,
    /// `for` or `select`. `variable` is empty in `for ((...))`.
    For {
        variable: &'a str,
        has_word_list: bool,
    },
    /// `words` holds the subject and the patterns.
    Case,
    /// `[[ ... ]]` or `((...))`.
    Test,
    Function {
        name: &'a str,
        tokens: &'a [Token],
    },
}

pub(super) struct Redirect<'a> {
    pub descriptor: u8,
    pub operator: &'static str,
    pub target: &'a Word,
}

pub(super) struct SyntaxTree<'a> {
    pub list: List<'a>,
    /// The first reserved word or operator that only bash has.
    pub bash_construct: Option<&'static str>,
    /// True if commands were nested deeper than `MAX_COMPOUND_DEPTH`. The rest of the tokens is then missing.
    pub is_truncated: bool,
    /// True if `list` omits a `!`, or hides a misplaced or missing operator or terminator.
    pub is_approximate: bool,
}

pub(super) fn parse_tokens(tokens: &[Token]) -> SyntaxTree<'_> {
    let mut parser = Parser { tokens, depth: 0, bash_construct: None, is_truncated: false, is_approximate: false };
    let list = parser.parse_list(&[]);
    let Parser { bash_construct, is_truncated, is_approximate, .. } = parser;
    SyntaxTree { list, bash_construct, is_truncated, is_approximate }
}

impl Redirect<'_> {
    pub fn is_here_document(&self) -> bool {
        matches!(self.operator, "<<" | "<<-")
    }
}

struct Parser<'a> {
    /// The tokens that are not consumed yet.
    tokens: &'a [Token],
    depth: usize,
    bash_construct: Option<&'static str>,
    is_truncated: bool,
    is_approximate: bool,
}

impl<'a> Parser<'a> {
    /// Returns the next operator or unquoted word, or an empty string.
    fn peek_symbol(&self) -> &'a str {
        use Token::Operator;
        match self.tokens {
            [Token::Word(word), ..] => word.get_unquoted_text(),
            [Operator(';'), Operator(';'), Operator('&'), ..] => ";;&",
            [Operator(';'), Operator(';'), ..] => ";;",
            [Operator(';'), Operator('&'), ..] => ";&",
            [Operator('&'), Operator('&'), ..] => "&&",
            [Operator('|'), Operator('|'), ..] => "||",
            [Operator('|'), Operator('&'), ..] => "|&",
            [Operator('|'), ..] => "|",
            [Operator('&'), ..] => "&",
            [Operator(';'), ..] => ";",
            [Operator('('), ..] => "(",
            [Operator(')'), ..] => ")",
            [Operator(_), ..] => "\n",
            _ => "",
        }
    }

    fn skip_symbol(&mut self) {
        let count = if matches!(self.tokens, [Token::Operator(_), ..]) { self.peek_symbol().len() } else { 1 };
        self.tokens = self.tokens.get(count..).unwrap_or_default();
    }

    fn consume_symbol(&mut self, symbol: &str) -> bool {
        let is_present = self.peek_symbol() == symbol;
        if is_present {
            self.skip_symbol();
        }
        is_present
    }

    fn consume_bash_symbol(&mut self, symbol: &'static str) -> bool {
        let is_present = self.consume_symbol(symbol);
        if is_present {
            self.bash_construct.get_or_insert(symbol);
        }
        is_present
    }

    fn skip_newlines(&mut self) {
        while self.consume_symbol("\n") {}
    }

    fn read_word(&mut self) -> Option<&'a Word> {
        let [Token::Word(word), remaining @ ..] = self.tokens else { return None };
        self.tokens = remaining;
        Some(word)
    }

    /// Consumes tokens up to and including `terminator`, and returns the words among them.
    fn read_words_until(&mut self, terminator: &str) -> Vec<&'a Word> {
        let mut words = Vec::new();
        while !self.tokens.is_empty() && !self.consume_symbol(terminator) {
            match self.read_word() {
                Some(word) => words.push(word),
                None => self.skip_symbol(),
            }
        }
        words
    }

    /// Stops before any of `terminators`.
    fn parse_list(&mut self, terminators: &[&str]) -> List<'a> {
        let mut list = List::new();
        let mut condition = Condition::Always;
        let mut follows_command = false;
        while !self.tokens.is_empty() && !terminators.contains(&self.peek_symbol()) {
            if !matches!(self.tokens, [Token::Operator(operator), ..] if *operator != '(') {
                self.is_approximate |= follows_command;
                follows_command = true;
                let nodes = self.parse_pipeline();
                list.push(Pipeline { condition, nodes, is_background: self.consume_symbol("&") });
                condition = Condition::Always;
                continue;
            }
            let symbol = self.peek_symbol();
            match symbol {
                "&&" => condition = Condition::OnSuccess,
                "||" => condition = Condition::OnFailure,
                _ => {}
            }
            let is_valid = symbol == "\n" || (follows_command && matches!(symbol, "&&" | "||" | ";"));
            self.is_approximate |= !is_valid;
            follows_command = false;
            self.skip_symbol();
        }
        let lacks_terminator = self.tokens.is_empty() && !terminators.is_empty();
        self.is_approximate |= condition != Condition::Always || lacks_terminator;
        list
    }

    fn parse_body(&mut self, terminator: &str) -> List<'a> {
        let list = self.parse_list(&[terminator]);
        self.skip_symbol();
        list
    }

    fn parse_pipeline(&mut self) -> Vec<Node<'a>> {
        let mut nodes = vec![self.parse_node()];
        while self.consume_symbol("|") || self.consume_bash_symbol("|&") {
            self.skip_newlines();
            nodes.push(self.parse_node());
        }
        nodes
    }

    fn parse_node(&mut self) -> Node<'a> {
        let mut node = Node { kind: NodeKind::Simple, words: Vec::new(), bodies: Vec::new(), redirects: Vec::new() };
        if self.depth == MAX_COMPOUND_DEPTH {
            self.is_truncated = true;
            self.tokens = &[];
            return node;
        }
        while self.consume_symbol("!") || self.consume_bash_symbol("coproc") || self.consume_time_keyword() {
            self.is_approximate = true;
        }
        self.depth += 1;
        node.kind = self.parse_compound(&mut node);
        self.depth -= 1;
        loop {
            if let Some(redirect) = self.parse_redirect() {
                node.redirects.push(redirect);
            } else if matches!(node.kind, NodeKind::Simple)
                && let Some(word) = self.read_word()
            {
                node.words.push(word);
            } else {
                return node;
            }
        }
    }

    /// Consumes `time` before a compound command. Before a simple command, it is parsed as a wrapper.
    fn consume_time_keyword(&mut self) -> bool {
        if self.peek_symbol() != "time" {
            return false;
        }
        let next_symbol = Parser { tokens: &self.tokens[1..], ..*self }.peek_symbol();
        matches!(next_symbol, "{" | "(" | "if" | "for" | "while" | "until" | "case") && self.consume_bash_symbol("time")
    }

    /// Returns `NodeKind::Simple`, without consuming a token, if no compound command starts here.
    fn parse_compound(&mut self, node: &mut Node<'a>) -> NodeKind<'a> {
        if self.consume_symbol("(") {
            node.bodies.push(self.parse_body(")"));
            NodeKind::Subshell
        } else if self.consume_symbol("{") {
            node.bodies.push(self.parse_body("}"));
            NodeKind::Group
        } else if self.consume_symbol("if") {
            self.parse_if(node)
        } else if self.consume_symbol("while") || self.consume_symbol("until") {
            node.bodies = vec![self.parse_body("do"), self.parse_body("done")];
            NodeKind::While
        } else if self.consume_symbol("for") || self.consume_bash_symbol("select") {
            self.parse_for(node)
        } else if self.consume_symbol("case") {
            self.parse_case(node)
        } else if self.consume_bash_symbol("[[") {
            node.words = self.read_words_until("]]");
            NodeKind::Test
        } else if self.is_at_arithmetic_command() {
            node.words.extend(self.read_word());
            NodeKind::Test
        } else if self.consume_bash_symbol("function")
            || matches!(self.tokens, [Token::Word(_), Token::Operator('('), Token::Operator(')'), ..])
        {
            self.parse_function(node)
        } else {
            NodeKind::Simple
        }
    }

    fn is_at_arithmetic_command(&self) -> bool {
        let [Token::Word(word), ..] = self.tokens else { return false };
        matches!(word.list_expansions().next(), Some(Expansion::Arithmetic { opener: "((", .. }))
    }

    fn parse_if(&mut self, node: &mut Node<'a>) -> NodeKind<'a> {
        loop {
            node.bodies.push(self.parse_body("then"));
            node.bodies.push(self.parse_list(&["elif", "else", "fi"]));
            if !self.consume_symbol("elif") {
                break;
            }
        }
        if self.consume_symbol("else") {
            node.bodies.push(self.parse_list(&["fi"]));
        }
        self.skip_symbol();
        NodeKind::If
    }

    fn parse_for(&mut self, node: &mut Node<'a>) -> NodeKind<'a> {
        let variable = self.peek_symbol();
        if let Some(word) = self.read_word()
            && variable.is_empty()
        {
            node.words.push(word);
        }
        self.skip_newlines();
        let has_word_list = self.consume_symbol("in");
        while has_word_list && let Some(word) = self.read_word() {
            node.words.push(word);
        }
        self.consume_symbol(";");
        self.skip_newlines();
        let terminator = if self.peek_symbol() == "{" { "}" } else { "done" };
        self.skip_symbol();
        node.bodies.push(self.parse_body(terminator));
        NodeKind::For { variable, has_word_list }
    }

    fn parse_case(&mut self, node: &mut Node<'a>) -> NodeKind<'a> {
        node.words.extend(self.read_word());
        self.skip_newlines();
        self.consume_symbol("in");
        self.skip_newlines();
        while !self.tokens.is_empty() && !self.consume_symbol("esac") {
            node.words.extend(self.read_words_until(")"));
            node.bodies.push(self.parse_list(&[";;", ";&", ";;&", "esac"]));
            if !self.consume_bash_symbol(";&") && !self.consume_bash_symbol(";;&") {
                self.consume_symbol(";;");
            }
            self.skip_newlines();
        }
        NodeKind::Case
    }

    fn parse_function(&mut self, node: &mut Node<'a>) -> NodeKind<'a> {
        let name = self.read_word().map_or("", Word::get_unquoted_text);
        if let [Token::Operator('('), Token::Operator(')'), remaining @ ..] = self.tokens {
            self.tokens = remaining;
        }
        self.skip_newlines();
        let tokens = self.tokens;
        let nodes = vec![self.parse_node()];
        node.bodies.push(vec![Pipeline { condition: Condition::Always, nodes, is_background: false }]);
        NodeKind::Function { name, tokens: &tokens[..tokens.len() - self.tokens.len()] }
    }

    fn parse_redirect(&mut self) -> Option<Redirect<'a>> {
        static MISSING_TARGET: Word = Word { parts: Vec::new() };
        let (descriptor, operator, remaining) = match self.tokens {
            [Token::Descriptor(descriptor), Token::Redirect(operator), remaining @ ..] => {
                (*descriptor, *operator, remaining)
            }
            [Token::Redirect(operator), remaining @ ..] => (u8::from(!operator.starts_with('<')), *operator, remaining),
            _ => return None,
        };
        self.tokens = remaining;
        Some(Redirect { descriptor, operator, target: self.read_word().unwrap_or(&MISSING_TARGET) })
    }
}

/// Calls `visit` for each node in `list`, parents first. It does not enter substitutions.
pub(super) fn visit_nodes<'a>(list: &List<'a>, visit: &mut dyn FnMut(&Node<'a>)) {
    for node in list.iter().flat_map(|pipeline| &pipeline.nodes) {
        visit(node);
        for body in &node.bodies {
            visit_nodes(body, visit);
        }
    }
}

impl<'a> Node<'a> {
    /// Splits the words of a simple command into its leading assignments and the rest.
    pub fn split_assignments(&self) -> (&[&'a Word], &[&'a Word]) {
        let is_simple = matches!(self.kind, NodeKind::Simple);
        let assignments = self.words.iter().take_while(|word| is_simple && word.get_assignment_target().is_some());
        self.words.split_at(assignments.count())
    }

    /// Returns the words and the targets of the redirections.
    pub fn list_all_words(&self) -> impl Iterator<Item = &'a Word> {
        self.words.iter().copied().chain(self.redirects.iter().map(|redirect| redirect.target))
    }
}
