//! What a class has that columns can fill. It is read through reflection, which is the same in every version of PHP.

use crate::zend::{self, ClassRef, Owned, Result, Str, Zval};

/// A parameter of the constructor, or a property.
pub(super) struct Member {
    pub(super) name: Owned<Str>,
    pub(super) place: Place,
    pub(super) declared: Declared,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Parameter {
        position: usize,
        is_required: bool,
    },
    /// Of the class that declares it.
    Property(ClassRef),
}

/// A type declaration.
pub(super) struct Declared {
    pub(super) text: String,
    pub(super) classes: Vec<ClassRef>,
}

/// The constructor's parameters first, and then the properties that have other names, inherited private ones too.
pub(super) fn of(class: ClassRef) -> Result<Vec<Member>> {
    let mut members = Vec::new();
    let mut reflection = zend::instantiate("ReflectionClass", &[class.name().into()])?;
    let parameters = ask(&ask(&reflection, "getConstructor")?, "getParameters")?;
    for (position, parameter) in items(&parameters).enumerate() {
        if !ask(&parameter, "isVariadic")?.to_bool() {
            let is_required = !ask(&parameter, "isOptional")?.to_bool();
            members.push(member(&parameter, Place::Parameter { position, is_required })?);
        }
    }
    while reflection.as_object().is_some() {
        for property in items(&ask(&reflection, "getProperties")?) {
            let owner = ClassRef::find(&*name(&ask(&property, "getDeclaringClass")?)?)?.unwrap_or(class);
            let found = member(&property, Place::Property(owner))?;
            if !ask(&property, "isStatic")?.to_bool() && members.iter().all(|known| known.name != found.name) {
                members.push(found);
            }
        }
        reflection = ask(&reflection, "getParentClass")?;
    }
    Ok(members)
}

/// `$reflector?->method()`.
fn ask(reflector: &Zval, method: &str) -> Result<Zval> {
    reflector.as_object().map_or(Ok(Zval::NULL), |reflector| reflector.call(method, &[]))
}

fn name(reflector: &Zval) -> Result<Owned<Str>> {
    ask(reflector, "getName")?.to_php_string()
}

fn items(list: &Zval) -> impl Iterator<Item = Zval> {
    list.as_array().into_iter().flat_map(|list| list.values().map(Zval::from))
}

fn member(reflector: &Zval, place: Place) -> Result<Member> {
    let text = ask(&ask(reflector, "getType")?, "__toString")?.as_str().unwrap_or("mixed").to_owned();
    let mut declared = Declared { text, classes: Vec::new() };
    let names: Vec<_> = declared.names().filter(|name| !BUILT_IN.contains(name)).map(Str::new).collect();
    for name in names {
        declared.classes.extend(ClassRef::find(&name)?);
    }
    Ok(Member { name: name(reflector)?, place, declared })
}

/// The names that no autoloader is to be asked for.
const BUILT_IN: [&str; 14] = [
    "array", "bool", "callable", "false", "float", "int", "iterable", "mixed", "null", "object", "parent", "self",
    "string", "true",
];

impl Declared {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.text.trim_start_matches('?').split('|')
    }

    fn has(&self, name: &str) -> bool {
        self.names().any(|own| own == name || own == "mixed")
    }

    pub(super) fn takes_null(&self) -> bool {
        self.text.starts_with('?') || self.has("null")
    }

    /// Whether values of this built-in type or class pass as they are.
    pub(super) fn takes(&self, ty: &str) -> Result<bool> {
        if BUILT_IN.contains(&ty) {
            return Ok(self.has(ty) || ty == "array" && self.has("iterable"));
        }
        let class = ClassRef::find(&Str::new(ty))?;
        Ok(self.has("object") || class.is_some_and(|class| self.classes.iter().any(|own| class.is_a(*own))))
    }
}
