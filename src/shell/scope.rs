//! The state of a shell at one point of a text. After a branch, a variable has several possible values.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use super::value::Value;

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Scope {
    /// The working directory is the variable `PWD`. Clones share the map until one of them changes it.
    variables: Rc<BTreeMap<Rc<str>, Rc<[Value]>>>,
    /// The positional parameters, from `$1`.
    pub(super) arguments: Rc<[Value]>,
}

impl Scope {
    /// Returns the scope of a command that starts in the absolute path `cwd`.
    pub fn new(cwd: &Path) -> Scope {
        let mut scope = Scope { variables: Rc::default(), arguments: Rc::default() };
        scope.set_value("PWD", Value { depends_on_cwd: true, ..Value::new(cwd.to_string_lossy()) });
        scope
    }

    /// Returns the scope of a child shell that runs `script` with `arguments` in `cwd`.
    pub fn create_child(&self, script: &Value, arguments: &[Value], cwd: &Value) -> Scope {
        let mut scope = Scope { variables: self.variables.clone(), arguments: arguments.into() };
        scope.set_value("0", script.clone());
        scope.set_value("BASH_SOURCE", script.clone());
        scope.set_value("PWD", cwd.clone());
        scope
    }

    /// Returns the possible values of `name`. The slice is empty if the text has not assigned it.
    pub fn get_values(&self, name: &str) -> &[Value] {
        self.variables.get(name).map_or(&[], |values| values)
    }

    pub(super) fn count_variables(&self) -> usize {
        self.variables.len()
    }

    pub(super) fn set_value(&mut self, name: &str, value: Value) {
        self.set_values(name, vec![value]);
    }

    pub fn set_values(&mut self, name: &str, values: Vec<Value>) {
        Rc::make_mut(&mut self.variables).insert(name.into(), values.into());
    }

    /// Adds the possible values of `other`. `get_inherited` gives the value of a variable that one side lacks.
    /// Returns the number of values that it compared.
    pub(super) fn merge_scope(&mut self, other: &Scope, get_inherited: impl Fn(&str) -> Value) -> usize {
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return 0;
        }
        let mut comparison_count = self.variables.len();
        let variables = Rc::make_mut(&mut self.variables);
        for name in other.variables.keys() {
            variables.entry(name.clone()).or_insert_with(|| [get_inherited(name)].into());
        }
        for (name, values) in variables {
            let additions = other.variables.get(name).cloned().unwrap_or_else(|| [get_inherited(name)].into());
            if !Rc::ptr_eq(values, &additions) {
                comparison_count +=
                    additions.len() * values.iter().map(|value| 1 + value.text.len() / 64).sum::<usize>();
                let new_values = additions.iter().filter(|value| !values.contains(value));
                *values = values.iter().chain(new_values).cloned().collect();
            }
        }
        comparison_count
    }
}
