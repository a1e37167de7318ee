//! `Builder::withUrl`: `cassandra://user:password@host:port,host/keyspace?name=value`.
//!
//! Each part goes to the builder's own method for it. No message shows the URL, which can hold a password.

use cassandra_protocol::Consistency;
use percent_encoding::percent_decode_str;

use super::Builder;
use crate::exception::{Exception, describe, excerpt};
use crate::zend::{Error, Kind, Obj, Object, Result, Zval};

const PARAMETERS: [&str; 12] = [
    "datacenter",
    "consistency",
    "connect_timeout",
    "request_timeout",
    "compression",
    "plain_values",
    "tls",
    "tls_verify",
    "tls_ca",
    "tls_cert",
    "tls_key",
    "tls_key_passphrase",
];

struct Url<'a> {
    credentials: Option<&'a str>,
    hosts: &'a str,
    keyspace: &'a str,
    parameters: Vec<(&'a str, Vec<u8>)>,
}

fn invalid(problem: impl std::fmt::Display) -> Error {
    Exception::InvalidArgument.error(format!("Invalid Cassandra URL: {problem}"))
}

fn decoded(text: &str) -> Vec<u8> {
    percent_decode_str(text).collect()
}

impl<'a> Url<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let rest = text.split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("cassandra"));
        let (_, rest) = rest.ok_or_else(|| invalid("it must start with cassandra://"))?;
        let (authority, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        // Otherwise a part of the password would be taken for the host, and be shown or looked up.
        if rest.contains(['@', '#']) {
            return Err(invalid("write / ? # and @ in a password or a parameter as %2F %3F %23 and %40"));
        }
        let (credentials, hosts) =
            authority.rsplit_once('@').map_or((None, authority), |(user, hosts)| (Some(user), hosts));
        if hosts.is_empty() {
            return Err(invalid("it names no host"));
        }
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let keyspace = path.trim_matches('/');
        if keyspace.contains('/') {
            return Err(invalid("its path must be one keyspace"));
        }
        let mut parameters = Vec::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            if !PARAMETERS.contains(&name) {
                let (name, known) = (excerpt(name.as_bytes()), PARAMETERS.join(", "));
                return Err(invalid(format_args!("there is no parameter \"{name}\"; there are: {known}")));
            }
            if value.is_empty() || parameters.iter().any(|(known, _)| *known == name) {
                return Err(invalid(format_args!("{name} must be given once, with a value")));
            }
            parameters.push((name, decoded(value)));
        }
        Ok(Self { credentials, hosts, keyspace, parameters })
    }

    fn text(&self, name: &str) -> Option<Zval> {
        self.parameters.iter().find(|(known, _)| *known == name).map(|(_, value)| value.as_slice().into())
    }

    /// `read` is given the value in lower case.
    fn read<T>(&self, name: &str, expected: &str, read: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let read = |value: Zval| {
            let read = value.as_str().and_then(|text| read(&text.to_ascii_lowercase()));
            read.ok_or_else(|| invalid(format_args!("{name} must be {expected}, {} given", describe(&value))))
        };
        self.text(name).map(read).transpose()
    }

    fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.read(name, "true or false", |text| match text {
            "true" | "1" | "yes" | "on" => Some(true),
            "false" | "0" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    fn apply(&self, builder: &Object) -> Result<()> {
        let seconds = |name| self.read(name, "seconds", |text| text.parse().ok().filter(|time: &f64| *time >= 0.0));
        let consistency = self.read("consistency", "a level such as local_quorum", |text| {
            Consistency::all().find(|level| level.to_string().eq_ignore_ascii_case(text)).map(|level| level as u16)
        })?;
        let settings = [
            ("withContactPoints", Some(decoded(self.hosts).as_slice().into())),
            ("withDefaultConsistency", consistency.map(Zval::from)),
            ("withConnectTimeout", seconds("connect_timeout")?.map(Zval::from)),
            ("withRequestTimeout", seconds("request_timeout")?.map(Zval::from)),
            ("withCompression", self.text("compression")),
            ("withPlainValues", self.flag("plain_values")?.map(Zval::from)),
            ("withSSL", self.tls()?),
        ];
        call_each(builder, settings)?;
        if let Some(credentials) = self.credentials {
            let (username, password) = credentials.split_once(':').unwrap_or((credentials, ""));
            builder.call("withCredentials", &[username, password].map(|part| decoded(part).as_slice().into()))?;
        }
        if let Some(datacenter) = self.text("datacenter") {
            builder.call("withDatacenterAwareRoundRobinLoadBalancingPolicy", &[datacenter, 0.into(), false.into()])?;
        }
        Ok(())
    }

    /// Any of its parameters turns TLS on.
    fn tls(&self) -> Result<Option<Zval>> {
        let detail = self.parameters.iter().find(|(name, _)| name.starts_with("tls_"));
        match (self.flag("tls")?, detail) {
            (Some(false), Some((name, _))) => return Err(invalid(format_args!("{name} contradicts tls=false"))),
            (Some(false) | None, None) => return Ok(None),
            _ => {}
        }
        let flags = self.read("tls_verify", "identity, certificate or none", |text| {
            ["none", "certificate", "identity"].iter().position(|level| *level == text)
        })?;
        let builder = Zval::from("Cassandra::ssl").invoke(&[])?;
        let builder = builder.as_object().expect("Cassandra::ssl() gives a builder");
        let settings = [
            ("withVerifyFlags", flags.map(Zval::from)),
            ("withTrustedCerts", self.text("tls_ca")),
            ("withClientCert", self.text("tls_cert")),
        ];
        call_each(builder, settings)?;
        match (self.text("tls_key"), self.text("tls_key_passphrase")) {
            (Some(key), passphrase) => drop(builder.call("withPrivateKey", &[key, passphrase.into()])?),
            (None, Some(_)) => return Err(invalid("tls_key_passphrase needs tls_key")),
            (None, None) => {}
        }
        builder.call("build", &[]).map(Some)
    }
}

fn call_each(builder: &Object, settings: impl IntoIterator<Item = (&'static str, Option<Zval>)>) -> Result<()> {
    let mut given = settings.into_iter().filter_map(|(method, value)| Some((method, value?)));
    given.try_for_each(|(method, value)| builder.call(method, &[value]).map(drop))
}

pub(super) fn configure(builder: &Obj<Builder>, url: &Zval) -> Result<()> {
    let hint = if matches!(url.kind(), Kind::Bool(false)) { " (is the environment variable set?)" } else { "" };
    let text =
        url.as_str().ok_or_else(|| invalid(format_args!("expected text in UTF-8, got {}{hint}", url.type_name())))?;
    let url = Url::parse(text.trim())?;
    let keyspace = String::from_utf8(decoded(url.keyspace)).map_err(|_| invalid("its keyspace is not UTF-8"))?;
    url.apply(builder.as_object())?;
    builder.draft.borrow_mut().keyspace = cassandra_client::keyspace_from_identifier(&keyspace);
    Ok(())
}
