<?xml version="1.0" encoding="UTF-8"?>
<package version="2.0" xmlns="http://pear.php.net/dtd/package-2.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://pear.php.net/dtd/package-2.0 http://pear.php.net/dtd/package-2.0.xsd">
 <name>cassandra</name>
 <channel>pecl.php.net</channel>
 <summary>The Cassandra driver for PHP</summary>
 <description>A client for Apache Cassandra that runs programs written for the DataStax PHP driver. Building it needs Rust and libclang.</description>
 <lead>
  <name>The project's contributors</name>
  <user>cassandra</user>
  <email></email>
  <active>yes</active>
 </lead>
 <date>2027-01-02</date>
 <version>
  <release>1.4.0</release>
  <api>1.4.0</api>
 </version>
 <stability>
  <release>beta</release>
  <api>stable</api>
 </stability>
 <license uri="https://www.apache.org/licenses/LICENSE-2.0">Apache-2.0</license>
 <notes>See CHANGELOG.md.</notes>
 <contents>
  <!-- scripts/package writes this list. -->
  <dir name="/">
   <file name="Cargo.lock" role="src"/>
   <file name="Cargo.toml" role="src"/>
   <file name="Makefile.frag" role="src"/>
   <file name="benches/server/Cargo.toml" role="src"/>
   <file name="benches/server/src/link.rs" role="src"/>
   <file name="benches/server/src/main.rs" role="src"/>
   <file name="benches/server/src/replies.rs" role="src"/>
   <file name="build.rs" role="src"/>
   <file name="config.m4" role="src"/>
   <file name="crates/client/Cargo.toml" role="src"/>
   <file name="crates/client/src/lib.rs" role="src"/>
   <file name="crates/node/Cargo.toml" role="src"/>
   <file name="crates/node/src/cql/ast.rs" role="src"/>
   <file name="crates/node/src/cql/lexer.rs" role="src"/>
   <file name="crates/node/src/cql/mod.rs" role="src"/>
   <file name="crates/node/src/cql/parser/data.rs" role="src"/>
   <file name="crates/node/src/cql/parser/expression.rs" role="src"/>
   <file name="crates/node/src/cql/parser/mod.rs" role="src"/>
   <file name="crates/node/src/cql/parser/schema.rs" role="src"/>
   <file name="crates/node/src/cql/script.rs" role="src"/>
   <file name="crates/node/src/lib.rs" role="src"/>
   <file name="crates/protocol/Cargo.toml" role="src"/>
   <file name="crates/protocol/src/consistency.rs" role="src"/>
   <file name="crates/protocol/src/frame/compression.rs" role="src"/>
   <file name="crates/protocol/src/frame/decoder.rs" role="src"/>
   <file name="crates/protocol/src/frame/encoder.rs" role="src"/>
   <file name="crates/protocol/src/frame/mod.rs" role="src"/>
   <file name="crates/protocol/src/frame/segment.rs" role="src"/>
   <file name="crates/protocol/src/lib.rs" role="src"/>
   <file name="crates/protocol/src/request/mod.rs" role="src"/>
   <file name="crates/protocol/src/request/parameters.rs" role="src"/>
   <file name="crates/protocol/src/request/values.rs" role="src"/>
   <file name="crates/protocol/src/response/columns.rs" role="src"/>
   <file name="crates/protocol/src/response/error.rs" role="src"/>
   <file name="crates/protocol/src/response/event.rs" role="src"/>
   <file name="crates/protocol/src/response/mod.rs" role="src"/>
   <file name="crates/protocol/src/response/result.rs" role="src"/>
   <file name="crates/protocol/src/response/rows.rs" role="src"/>
   <file name="crates/protocol/src/ring.rs" role="src"/>
   <file name="crates/protocol/src/token.rs" role="src"/>
   <file name="crates/protocol/src/types/class_name.rs" role="src"/>
   <file name="crates/protocol/src/types/mod.rs" role="src"/>
   <file name="crates/protocol/src/types/option.rs" role="src"/>
   <file name="crates/protocol/src/value/composite.rs" role="src"/>
   <file name="crates/protocol/src/value/mod.rs" role="src"/>
   <file name="crates/protocol/src/value/order.rs" role="src"/>
   <file name="crates/protocol/src/value/scalar.rs" role="src"/>
   <file name="crates/protocol/src/value/validate.rs" role="src"/>
   <file name="crates/protocol/src/wire.rs" role="src"/>
   <file name="scripts/lib/find-libclang.sh" role="src"/>
   <file name="src/exception.rs" role="src"/>
   <file name="src/lib.rs" role="src"/>
   <file name="src/zend/args.rs" role="src"/>
   <file name="src/zend/array.rs" role="src"/>
   <file name="src/zend/builder.rs" role="src"/>
   <file name="src/zend/call.rs" role="src"/>
   <file name="src/zend/error.rs" role="src"/>
   <file name="src/zend/handlers.rs" role="src"/>
   <file name="src/zend/iterator.rs" role="src"/>
   <file name="src/zend/memory.rs" role="src"/>
   <file name="src/zend/method.rs" role="src"/>
   <file name="src/zend/mod.rs" role="src"/>
   <file name="src/zend/module.rs" role="src"/>
   <file name="src/zend/object.rs" role="src"/>
   <file name="src/zend/owned.rs" role="src"/>
   <file name="src/zend/properties.rs" role="src"/>
   <file name="src/zend/string.rs" role="src"/>
   <file name="src/zend/sys.rs" role="src"/>
   <file name="src/zend/zval.rs" role="src"/>
   <file name="LICENSE" role="doc"/>
   <file name="docs/install.md" role="doc"/>
   <file name="docs/performance.md" role="doc"/>
  </dir>
 </contents>
 <dependencies>
  <required>
   <php>
    <min>8.1.0</min>
   </php>
   <pearinstaller>
    <min>1.10.0</min>
   </pearinstaller>
  </required>
 </dependencies>
 <providesextension>cassandra</providesextension>
 <extsrcrelease/>
</package>
