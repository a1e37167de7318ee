<?xml version="1.0" encoding="UTF-8"?>
<package version="2.0" xmlns="http://pear.php.net/dtd/package-2.0"
         xmlns:tasks="http://pear.php.net/dtd/tasks-1.0"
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
   <file name="crates/client/src/client.rs" role="src"/>
   <file name="crates/client/src/cluster/control.rs" role="src"/>
   <file name="crates/client/src/cluster/discovery.rs" role="src"/>
   <file name="crates/client/src/cluster/mod.rs" role="src"/>
   <file name="crates/client/src/cluster/node.rs" role="src"/>
   <file name="crates/client/src/cluster/plan.rs" role="src"/>
   <file name="crates/client/src/cluster/system.rs" role="src"/>
   <file name="crates/client/src/cluster/topology.rs" role="src"/>
   <file name="crates/client/src/config.rs" role="src"/>
   <file name="crates/client/src/connection/handshake.rs" role="src"/>
   <file name="crates/client/src/connection/mod.rs" role="src"/>
   <file name="crates/client/src/connection/resolve.rs" role="src"/>
   <file name="crates/client/src/connection/socket.rs" role="src"/>
   <file name="crates/client/src/connection/transport.rs" role="src"/>
   <file name="crates/client/src/cql.rs" role="src"/>
   <file name="crates/client/src/engine/agreement.rs" role="src"/>
   <file name="crates/client/src/engine/answers.rs" role="src"/>
   <file name="crates/client/src/engine/clusters.rs" role="src"/>
   <file name="crates/client/src/engine/connections.rs" role="src"/>
   <file name="crates/client/src/engine/control.rs" role="src"/>
   <file name="crates/client/src/engine/dispatch.rs" role="src"/>
   <file name="crates/client/src/engine/load.rs" role="src"/>
   <file name="crates/client/src/engine/memory.rs" role="src"/>
   <file name="crates/client/src/engine/mod.rs" role="src"/>
   <file name="crates/client/src/engine/pools.rs" role="src"/>
   <file name="crates/client/src/engine/preparation.rs" role="src"/>
   <file name="crates/client/src/engine/requests.rs" role="src"/>
   <file name="crates/client/src/engine/wakeups.rs" role="src"/>
   <file name="crates/client/src/error.rs" role="src"/>
   <file name="crates/client/src/execution.rs" role="src"/>
   <file name="crates/client/src/lib.rs" role="src"/>
   <file name="crates/client/src/metrics.rs" role="src"/>
   <file name="crates/client/src/pending.rs" role="src"/>
   <file name="crates/client/src/policy/balancing.rs" role="src"/>
   <file name="crates/client/src/policy/latency.rs" role="src"/>
   <file name="crates/client/src/policy/mod.rs" role="src"/>
   <file name="crates/client/src/policy/reconnection.rs" role="src"/>
   <file name="crates/client/src/policy/retry.rs" role="src"/>
   <file name="crates/client/src/policy/timestamp.rs" role="src"/>
   <file name="crates/client/src/prepared.rs" role="src"/>
   <file name="crates/client/src/reactor/background.rs" role="src"/>
   <file name="crates/client/src/reactor/driver.rs" role="src"/>
   <file name="crates/client/src/reactor/mod.rs" role="src"/>
   <file name="crates/client/src/reactor/process.rs" role="src"/>
   <file name="crates/client/src/reactor/watch.rs" role="src"/>
   <file name="crates/client/src/record.rs" role="src"/>
   <file name="crates/client/src/schema/assemble.rs" role="src"/>
   <file name="crates/client/src/schema/mod.rs" role="src"/>
   <file name="crates/client/src/schema/model.rs" role="src"/>
   <file name="crates/client/src/schema/type_name.rs" role="src"/>
   <file name="crates/client/src/spare.rs" role="src"/>
   <file name="crates/client/src/tls/certificate.rs" role="src"/>
   <file name="crates/client/src/tls/error.rs" role="src"/>
   <file name="crates/client/src/tls/identity.rs" role="src"/>
   <file name="crates/client/src/tls/mod.rs" role="src"/>
   <file name="crates/client/src/tls/names.rs" role="src"/>
   <file name="crates/client/src/tls/pem_file.rs" role="src"/>
   <file name="crates/client/src/tls/trust.rs" role="src"/>
   <file name="crates/client/src/tls/verifier.rs" role="src"/>
   <file name="crates/client/src/token_range.rs" role="src"/>
   <file name="crates/conformance/Cargo.toml" role="src"/>
   <file name="crates/conformance/src/bench.rs" role="src"/>
   <file name="crates/conformance/src/connection.rs" role="src"/>
   <file name="crates/conformance/src/generator/comparison.rs" role="src"/>
   <file name="crates/conformance/src/generator/mod.rs" role="src"/>
   <file name="crates/conformance/src/generator/reads.rs" role="src"/>
   <file name="crates/conformance/src/generator/table.rs" role="src"/>
   <file name="crates/conformance/src/generator/writes.rs" role="src"/>
   <file name="crates/conformance/src/golden.rs" role="src"/>
   <file name="crates/conformance/src/lib.rs" role="src"/>
   <file name="crates/conformance/src/main.rs" role="src"/>
   <file name="crates/conformance/src/process.rs" role="src"/>
   <file name="crates/conformance/src/session/arguments.rs" role="src"/>
   <file name="crates/conformance/src/session/literal.rs" role="src"/>
   <file name="crates/conformance/src/session/mod.rs" role="src"/>
   <file name="crates/conformance/src/session/transcript.rs" role="src"/>
   <file name="crates/node/Cargo.toml" role="src"/>
   <file name="crates/node/src/clock.rs" role="src"/>
   <file name="crates/node/src/cluster/checkpoint.rs" role="src"/>
   <file name="crates/node/src/cluster/directory.rs" role="src"/>
   <file name="crates/node/src/cluster/hints.rs" role="src"/>
   <file name="crates/node/src/cluster/layout.rs" role="src"/>
   <file name="crates/node/src/cluster/membership.rs" role="src"/>
   <file name="crates/node/src/cluster/mod.rs" role="src"/>
   <file name="crates/node/src/cluster/repair.rs" role="src"/>
   <file name="crates/node/src/cluster/topology.rs" role="src"/>
   <file name="crates/node/src/coordinator/mod.rs" role="src"/>
   <file name="crates/node/src/coordinator/quota.rs" role="src"/>
   <file name="crates/node/src/coordinator/read.rs" role="src"/>
   <file name="crates/node/src/coordinator/scan.rs" role="src"/>
   <file name="crates/node/src/coordinator/write.rs" role="src"/>
   <file name="crates/node/src/cql/ast/display.rs" role="src"/>
   <file name="crates/node/src/cql/ast/mod.rs" role="src"/>
   <file name="crates/node/src/cql/ast/schema.rs" role="src"/>
   <file name="crates/node/src/cql/lexer.rs" role="src"/>
   <file name="crates/node/src/cql/mod.rs" role="src"/>
   <file name="crates/node/src/cql/parser/data.rs" role="src"/>
   <file name="crates/node/src/cql/parser/expression.rs" role="src"/>
   <file name="crates/node/src/cql/parser/mod.rs" role="src"/>
   <file name="crates/node/src/cql/parser/schema.rs" role="src"/>
   <file name="crates/node/src/cql/script.rs" role="src"/>
   <file name="crates/node/src/ddl/index.rs" role="src"/>
   <file name="crates/node/src/ddl/keyspace.rs" role="src"/>
   <file name="crates/node/src/ddl/mod.rs" role="src"/>
   <file name="crates/node/src/ddl/options.rs" role="src"/>
   <file name="crates/node/src/ddl/property.rs" role="src"/>
   <file name="crates/node/src/ddl/table.rs" role="src"/>
   <file name="crates/node/src/ddl/user_type.rs" role="src"/>
   <file name="crates/node/src/error.rs" role="src"/>
   <file name="crates/node/src/expression/call.rs" role="src"/>
   <file name="crates/node/src/expression/check.rs" role="src"/>
   <file name="crates/node/src/expression/fit.rs" role="src"/>
   <file name="crates/node/src/expression/function/aggregate.rs" role="src"/>
   <file name="crates/node/src/expression/function/generic.rs" role="src"/>
   <file name="crates/node/src/expression/function/mod.rs" role="src"/>
   <file name="crates/node/src/expression/function/overloads.rs" role="src"/>
   <file name="crates/node/src/expression/function/time.rs" role="src"/>
   <file name="crates/node/src/expression/mod.rs" role="src"/>
   <file name="crates/node/src/expression/select.rs" role="src"/>
   <file name="crates/node/src/lib.rs" role="src"/>
   <file name="crates/node/src/main.rs" role="src"/>
   <file name="crates/node/src/node.rs" role="src"/>
   <file name="crates/node/src/schema/index.rs" role="src"/>
   <file name="crates/node/src/schema/mod.rs" role="src"/>
   <file name="crates/node/src/schema/resolve.rs" role="src"/>
   <file name="crates/node/src/schema/stored.rs" role="src"/>
   <file name="crates/node/src/schema/table.rs" role="src"/>
   <file name="crates/node/src/schema/types.rs" role="src"/>
   <file name="crates/node/src/script.rs" role="src"/>
   <file name="crates/node/src/server/connection.rs" role="src"/>
   <file name="crates/node/src/server/conversation.rs" role="src"/>
   <file name="crates/node/src/server/kit/control.rs" role="src"/>
   <file name="crates/node/src/server/kit/mod.rs" role="src"/>
   <file name="crates/node/src/server/kit/observer.rs" role="src"/>
   <file name="crates/node/src/server/kit/rules.rs" role="src"/>
   <file name="crates/node/src/server/listener.rs" role="src"/>
   <file name="crates/node/src/server/mod.rs" role="src"/>
   <file name="crates/node/src/server/startup.rs" role="src"/>
   <file name="crates/node/src/server/tls.rs" role="src"/>
   <file name="crates/node/src/server/tools/mod.rs" role="src"/>
   <file name="crates/node/src/server/tools/report.rs" role="src"/>
   <file name="crates/node/src/server/tools/socket.rs" role="src"/>
   <file name="crates/node/src/statement/describe/mod.rs" role="src"/>
   <file name="crates/node/src/statement/describe/statements.rs" role="src"/>
   <file name="crates/node/src/statement/mod.rs" role="src"/>
   <file name="crates/node/src/statement/prepared.rs" role="src"/>
   <file name="crates/node/src/statement/request.rs" role="src"/>
   <file name="crates/node/src/statement/restriction/bind.rs" role="src"/>
   <file name="crates/node/src/statement/restriction/filter.rs" role="src"/>
   <file name="crates/node/src/statement/restriction/mod.rs" role="src"/>
   <file name="crates/node/src/statement/restriction/relation.rs" role="src"/>
   <file name="crates/node/src/statement/restriction/rules.rs" role="src"/>
   <file name="crates/node/src/statement/select/collect.rs" role="src"/>
   <file name="crates/node/src/statement/select/mod.rs" role="src"/>
   <file name="crates/node/src/statement/select/nearest.rs" role="src"/>
   <file name="crates/node/src/statement/select/paging.rs" role="src"/>
   <file name="crates/node/src/statement/select/run.rs" role="src"/>
   <file name="crates/node/src/statement/select/selection.rs" role="src"/>
   <file name="crates/node/src/statement/select/tombstones.rs" role="src"/>
   <file name="crates/node/src/statement/write/apply.rs" role="src"/>
   <file name="crates/node/src/statement/write/batch.rs" role="src"/>
   <file name="crates/node/src/statement/write/condition.rs" role="src"/>
   <file name="crates/node/src/statement/write/conditional.rs" role="src"/>
   <file name="crates/node/src/statement/write/limits.rs" role="src"/>
   <file name="crates/node/src/statement/write/mod.rs" role="src"/>
   <file name="crates/node/src/statement/write/operation.rs" role="src"/>
   <file name="crates/node/src/storage/cell.rs" role="src"/>
   <file name="crates/node/src/storage/disk/mod.rs" role="src"/>
   <file name="crates/node/src/storage/disk/sweep.rs" role="src"/>
   <file name="crates/node/src/storage/disk/table.rs" role="src"/>
   <file name="crates/node/src/storage/entry.rs" role="src"/>
   <file name="crates/node/src/storage/index.rs" role="src"/>
   <file name="crates/node/src/storage/key.rs" role="src"/>
   <file name="crates/node/src/storage/mod.rs" role="src"/>
   <file name="crates/node/src/storage/partition.rs" role="src"/>
   <file name="crates/node/src/storage/read.rs" role="src"/>
   <file name="crates/node/src/storage/replica.rs" role="src"/>
   <file name="crates/node/src/storage/row.rs" role="src"/>
   <file name="crates/node/src/storage/table.rs" role="src"/>
   <file name="crates/node/src/system/mod.rs" role="src"/>
   <file name="crates/node/src/system/rows.rs" role="src"/>
   <file name="crates/node/src/system/tables.cql" role="src"/>
   <file name="crates/node/src/value/accept.rs" role="src"/>
   <file name="crates/node/src/value/duration.rs" role="src"/>
   <file name="crates/node/src/value/json.rs" role="src"/>
   <file name="crates/node/src/value/mod.rs" role="src"/>
   <file name="crates/node/src/value/number.rs" role="src"/>
   <file name="crates/node/src/value/similarity.rs" role="src"/>
   <file name="crates/node/src/value/sort_key.rs" role="src"/>
   <file name="crates/node/src/value/temporal.rs" role="src"/>
   <file name="crates/node/src/value/text.rs" role="src"/>
   <file name="crates/node/tests/command_line.rs" role="src"/>
   <file name="crates/node/tests/data_directory.rs" role="src"/>
   <file name="crates/node/tests/engine.rs" role="src"/>
   <file name="crates/node/tests/golden.rs" role="src"/>
   <file name="crates/node/tests/server.rs" role="src"/>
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
   <file name="src/cluster/arguments.rs" role="src"/>
   <file name="src/cluster/builder.rs" role="src"/>
   <file name="src/cluster/default_cluster.rs" role="src"/>
   <file name="src/cluster/dump.rs" role="src"/>
   <file name="src/cluster/mod.rs" role="src"/>
   <file name="src/cluster/policies.rs" role="src"/>
   <file name="src/cluster/profile.rs" role="src"/>
   <file name="src/cluster/url.rs" role="src"/>
   <file name="src/codec/decode.rs" role="src"/>
   <file name="src/codec/encode.rs" role="src"/>
   <file name="src/codec/error.rs" role="src"/>
   <file name="src/codec/form.rs" role="src"/>
   <file name="src/codec/infer.rs" role="src"/>
   <file name="src/codec/input.rs" role="src"/>
   <file name="src/codec/mod.rs" role="src"/>
   <file name="src/codec/scalar.rs" role="src"/>
   <file name="src/codec/sorted.rs" role="src"/>
   <file name="src/codec/unset.rs" role="src"/>
   <file name="src/container/element.rs" role="src"/>
   <file name="src/container/keyed.rs" role="src"/>
   <file name="src/container/mod.rs" role="src"/>
   <file name="src/container/sequence.rs" role="src"/>
   <file name="src/container/table.rs" role="src"/>
   <file name="src/exception.rs" role="src"/>
   <file name="src/failure.rs" role="src"/>
   <file name="src/lib.rs" role="src"/>
   <file name="src/log.rs" role="src"/>
   <file name="src/reactor.rs" role="src"/>
   <file name="src/root.rs" role="src"/>
   <file name="src/rows/ballast.rs" role="src"/>
   <file name="src/rows/mod.rs" role="src"/>
   <file name="src/rows/objects/members.rs" role="src"/>
   <file name="src/rows/objects/mod.rs" role="src"/>
   <file name="src/rows/page.rs" role="src"/>
   <file name="src/rows/page_token.rs" role="src"/>
   <file name="src/rows/shape.rs" role="src"/>
   <file name="src/rows/stream.rs" role="src"/>
   <file name="src/schema/column.rs" role="src"/>
   <file name="src/schema/function.rs" role="src"/>
   <file name="src/schema/keyspace.rs" role="src"/>
   <file name="src/schema/mod.rs" role="src"/>
   <file name="src/schema/table.rs" role="src"/>
   <file name="src/serialized.rs" role="src"/>
   <file name="src/session/binding.rs" role="src"/>
   <file name="src/session/bulk.rs" role="src"/>
   <file name="src/session/call.rs" role="src"/>
   <file name="src/session/default_session.rs" role="src"/>
   <file name="src/session/event_loop.rs" role="src"/>
   <file name="src/session/future.rs" role="src"/>
   <file name="src/session/many_futures.rs" role="src"/>
   <file name="src/session/metrics.rs" role="src"/>
   <file name="src/session/mod.rs" role="src"/>
   <file name="src/session/observer.rs" role="src"/>
   <file name="src/session/options.rs" role="src"/>
   <file name="src/session/scan.rs" role="src"/>
   <file name="src/session/statements.rs" role="src"/>
   <file name="src/setting.rs" role="src"/>
   <file name="src/ssl.rs" role="src"/>
   <file name="src/types/classes.rs" role="src"/>
   <file name="src/types/mod.rs" role="src"/>
   <file name="src/value/big.rs" role="src"/>
   <file name="src/value/blob.rs" role="src"/>
   <file name="src/value/date_time.rs" role="src"/>
   <file name="src/value/decimal.rs" role="src"/>
   <file name="src/value/duration.rs" role="src"/>
   <file name="src/value/float.rs" role="src"/>
   <file name="src/value/inet.rs" role="src"/>
   <file name="src/value/integer.rs" role="src"/>
   <file name="src/value/mod.rs" role="src"/>
   <file name="src/value/number.rs" role="src"/>
   <file name="src/value/plain.rs" role="src"/>
   <file name="src/value/time.rs" role="src"/>
   <file name="src/value/uuid.rs" role="src"/>
   <file name="src/value/varint.rs" role="src"/>
   <file name="src/zend/args.rs" role="src"/>
   <file name="src/zend/array.rs" role="src"/>
   <file name="src/zend/builder.rs" role="src"/>
   <file name="src/zend/call.rs" role="src"/>
   <file name="src/zend/class_ref.rs" role="src"/>
   <file name="src/zend/date.rs" role="src"/>
   <file name="src/zend/error.rs" role="src"/>
   <file name="src/zend/fatal.rs" role="src"/>
   <file name="src/zend/handlers.rs" role="src"/>
   <file name="src/zend/iterator.rs" role="src"/>
   <file name="src/zend/memory.rs" role="src"/>
   <file name="src/zend/method.rs" role="src"/>
   <file name="src/zend/mod.rs" role="src"/>
   <file name="src/zend/module.rs" role="src"/>
   <file name="src/zend/object.rs" role="src"/>
   <file name="src/zend/owned.rs" role="src"/>
   <file name="src/zend/process.rs" role="src"/>
   <file name="src/zend/properties.rs" role="src"/>
   <file name="src/zend/slot.rs" role="src"/>
   <file name="src/zend/stream.rs" role="src"/>
   <file name="src/zend/string.rs" role="src"/>
   <file name="src/zend/sys.rs" role="src"/>
   <file name="src/zend/template.rs" role="src"/>
   <file name="src/zend/traverse.rs" role="src"/>
   <file name="src/zend/zval.rs" role="src"/>
   <file name="scripts/lib/cassandra-node" role="script" baseinstalldir="/">
    <tasks:replace type="pear-config" from="@ext_dir@" to="ext_dir"/>
   </file>
   <file name="CHANGELOG.md" role="doc"/>
   <file name="LICENSE" role="doc"/>
   <file name="README.md" role="doc"/>
   <file name="docs/architecture.md" role="doc"/>
   <file name="docs/async.md" role="doc"/>
   <file name="docs/connecting.md" role="doc"/>
   <file name="docs/errors.md" role="doc"/>
   <file name="docs/install.md" role="doc"/>
   <file name="docs/migrating.md" role="doc"/>
   <file name="docs/node.md" role="doc"/>
   <file name="docs/performance.md" role="doc"/>
   <file name="docs/performance.svg" role="doc"/>
   <file name="docs/production.md" role="doc"/>
   <file name="docs/queries.md" role="doc"/>
   <file name="docs/results.md" role="doc"/>
   <file name="docs/routing.md" role="doc"/>
   <file name="docs/schema.md" role="doc"/>
   <file name="docs/testing.md" role="doc"/>
   <file name="docs/types.md" role="doc"/>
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
 <extsrcrelease>
  <filelist>
   <install name="scripts/lib/cassandra-node" as="cassandra-node"/>
  </filelist>
 </extsrcrelease>
</package>
