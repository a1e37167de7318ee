<?php

declare(strict_types=1);

namespace Cassandra\Cluster;

/**
 * Collects the settings of a cluster. Each setter changes the builder and returns it, and throws
 * `InvalidArgumentException` for a bad value.
 */
final class Builder
{
    /**
     * Fixes the settings. It does not connect.
     *
     * @return \Cassandra\DefaultCluster
     */
    public function build() {}

    /**
     * Names the nodes to start from: host names or addresses, each with or without a port. By default 127.0.0.1.
     *
     * @param string $host one entry, or several with commas between them
     * @param string ...$more
     * @return $this
     */
    public function withContactPoints($host, ...$more) {}

    /**
     * Sets the port of contact points that name none: 9042 by default.
     *
     * @param int $port
     * @return $this
     */
    public function withPort($port) {}

    /**
     * Tries the contact points in a random order, unless their order decides the local datacenter. On by default.
     *
     * @param bool $enabled
     * @return $this
     */
    public function withRandomizedContactPoints($enabled = true) {}

    /**
     * Connects to no node that is not a contact point. Off by default.
     *
     * @param bool $enabled
     * @return $this
     */
    public function withContactPointsOnly($enabled = true) {}

    /**
     * Says where to reach nodes whose advertised addresses are not valid here.
     *
     * @param array<string, string> $addresses from `address` or `address:port` to `host` or `host:port`
     * @return $this
     */
    public function withAddressTranslation($addresses) {}

    /**
     * Looks up each node's host name, so that its certificate may name that. Off by default.
     *
     * @param bool $enabled
     * @return $this
     */
    public function withHostnameResolution($enabled = true) {}

    /**
     * Lets `Session::schema()` read more than the keyspaces. On by default.
     *
     * @param bool $enabled
     * @return $this
     */
    public function withSchemaMetadata($enabled = true) {}

    /**
     * Sets the credentials for password authentication. Two nulls mean none.
     *
     * @param string|null $username
     * @param string|null $password
     * @return $this
     */
    public function withCredentials(#[\SensitiveParameter] $username, #[\SensitiveParameter] $password) {}

    /**
     * Uses TLS for every connection.
     *
     * @param \Cassandra\SSLOptions $options
     * @return $this
     */
    public function withSSL($options) {}

    /**
     * Keeps connections and prepared statements for later sessions with the same settings, across PHP requests. On by
     * default.
     *
     * @param bool $enabled
     * @return $this
     */
    public function withPersistentSessions($enabled = true) {}

    /**
     * Sets the highest protocol version to offer: 5 by default.
     *
     * @param 3|4|5 $version
     * @return $this
     */
    public function withProtocolVersion($version) {}

    /**
     * Compresses messages. Off by default. Snappy limits the protocol to version 4.
     *
     * @param 'lz4'|'snappy'|null $algorithm
     * @return $this
     */
    public function withCompression($algorithm = 'lz4') {}

    /**
     * Names the application to the server, which shows it in `system_views.clients`.
     *
     * @param string $name
     * @return $this
     */
    public function withApplicationName($name) {}

    /**
     * Tells the server the application's version.
     *
     * @param string $version
     * @return $this
     */
    public function withApplicationVersion($version) {}

    /**
     * Limits opening one connection, with its handshake: 5 seconds by default.
     *
     * @param int|float $timeout seconds, or 0 for no limit
     * @return $this
     */
    public function withConnectTimeout($timeout) {}

    /**
     * Has no meaning here: the thread that waits does the I/O.
     *
     * @param int<1, 128> $count
     * @return $this
     */
    public function withIOThreads($count) {}

    /**
     * Sets how many connections a node gets for each keyspace, and how many under load: 1 and 2 by default.
     *
     * @param int<1, 128> $core
     * @param int<1, 128>|null $max by default the same as `$core`
     * @return $this
     */
    public function withConnectionsPerHost($core, $max = null) {}

    /**
     * Leaves a node that cannot be reached alone for a constant time, less jitter.
     *
     * @param int|float $interval seconds
     * @return $this
     */
    public function withReconnectInterval($interval) {}

    /**
     * Doubles that time with each failure: from 2 to 60 seconds by default.
     *
     * @param int|float $baseInterval seconds
     * @param int|float $maxInterval seconds
     * @return $this
     */
    public function withExponentialReconnect($baseInterval, $maxInterval) {}

    /**
     * Turns Nagle's algorithm off. On by default.
     *
     * @param bool $enabled
     * @return $this
     */
    public function withTCPNodelay($enabled = true) {}

    /**
     * Has the kernel probe a connection that has been idle for this long. Off by default.
     *
     * @param int|float|null $delay seconds, or null for off
     * @return $this
     */
    public function withTCPKeepalive($delay) {}

    /**
     * Probes an idle connection this often, and closes it when a probe goes unanswered for as long: 30 seconds by
     * default.
     *
     * @param int|float $interval seconds, or 0 for off
     * @return $this
     */
    public function withConnectionHeartbeatInterval($interval) {}

    /**
     * Sets the default of the `consistency` option: LOCAL_ONE unless set.
     *
     * @param \Cassandra::CONSISTENCY_* $consistency
     * @return $this
     */
    public function withDefaultConsistency($consistency) {}

    /**
     * Sets the default of the `page_size` option: 5000 unless set.
     *
     * @param positive-int|null $pageSize rows, or null for no paging
     * @return $this
     */
    public function withDefaultPageSize($pageSize) {}

    /**
     * Sets the default of the `timeout` option.
     *
     * @param int|float|null $timeout seconds; null or 0 for none
     * @return $this
     */
    public function withDefaultTimeout($timeout) {}

    /**
     * Chooses where writes get their timestamps: from the client by default.
     *
     * @param \Cassandra\TimestampGenerator $generator
     * @return $this
     */
    public function withTimestampGenerator($generator) {}

    /**
     * Prepares a CQL string that has arguments, so that they are encoded for their columns. On by default. Without it,
     * each value's type is inferred from PHP's.
     *
     * @param bool $enabled
     * @return $this
     */
    public function withAutoPrepare($enabled = true) {}

    /**
     * Keeps a copy of a profile, for calls to choose by name.
     *
     * @param string|\UnitEnum $name
     * @param \Cassandra\ExecutionProfile $profile
     * @return $this
     */
    public function withExecutionProfile($name, $profile) {}

    /**
     * Has a function told of each finished statement. It runs on PHP's thread, during a later wait on the session or
     * at the end of the PHP request.
     *
     * @param (callable(\Cassandra\RequestReport): mixed)|null $observer
     * @return $this
     */
    public function withRequestObserver($observer) {}

    /**
     * Sets the level at which conditional writes are agreed. By default the server uses SERIAL.
     *
     * @param \Cassandra::CONSISTENCY_SERIAL|\Cassandra::CONSISTENCY_LOCAL_SERIAL $consistency
     * @return $this
     */
    public function withSerialConsistency($consistency) {}

    /**
     * Sets the deadline of each request, retries included: 12 seconds by default. A longer `timeout` option extends
     * it.
     *
     * @param int|float $timeout seconds, or 0 for none
     * @return $this
     */
    public function withRequestTimeout($timeout) {}

    /**
     * Chooses when a failed request is sent again.
     *
     * @param \Cassandra\RetryPolicy $policy
     * @return $this
     */
    public function withRetryPolicy($policy) {}

    /**
     * Sends an idempotent request to a further node each time that the delay passes without an answer.
     *
     * @param int|float $delay seconds
     * @param int<1, 128> $maxSpeculativeExecutions
     * @return $this
     */
    public function withConstantSpeculativeExecutionPolicy($delay, $maxSpeculativeExecutions = 2) {}

    /**
     * Turns speculative execution off, as it is by default.
     *
     * @return $this
     */
    public function withNoSpeculativeExecutionPolicy() {}

    /**
     * Treats the nodes of all datacenters alike.
     *
     * @return $this
     */
    public function withRoundRobinLoadBalancingPolicy() {}

    /**
     * Names the local datacenter. By default it is that of the first listed contact point that answers, and no other
     * is used.
     *
     * @param string $localDatacenter
     * @param int<0, max> $hostPerRemoteDatacenter how many nodes of each other datacenter to fall back on
     * @param bool $useRemoteDatacenterForLocalConsistencies whether to fall back for LOCAL_ levels too
     * @return $this
     */
    public function withDatacenterAwareRoundRobinLoadBalancingPolicy(
        $localDatacenter,
        $hostPerRemoteDatacenter,
        $useRemoteDatacenterForLocalConsistencies,
    ) {}

    /**
     * Prefers one rack of the local datacenter. An empty name stands for that of the first contact point that answers.
     *
     * @param string $localDatacenter
     * @param string $localRack
     * @return $this
     */
    public function withRackAwareLoadBalancingPolicy($localDatacenter = '', $localRack = '') {}

    /**
     * Sends a statement with a bound partition key to one of its replicas. On by default.
     *
     * @param bool $enabled
     * @return $this
     */
    public function withTokenAwareRouting($enabled = true) {}

    /**
     * Puts a slow node behind those that otherwise rank alike, until it recovers. On by default.
     *
     * @param bool $enabled
     * @return $this
     */
    public function withLatencyAwareRouting($enabled = true) {}

    /**
     * Sends requests only to these nodes.
     *
     * @param string $hosts one entry, or several with commas between them
     * @param string ...$more
     * @return $this
     */
    public function withWhiteListHosts($hosts, ...$more) {}

    /**
     * Sends no request to these nodes.
     *
     * @param string $hosts one entry, or several with commas between them
     * @param string ...$more
     * @return $this
     */
    public function withBlackListHosts($hosts, ...$more) {}

    /**
     * Sends requests only to these datacenters.
     *
     * @param string $dcs one entry, or several with commas between them
     * @param string ...$more
     * @return $this
     */
    public function withWhiteListDCs($dcs, ...$more) {}

    /**
     * Sends no request to these datacenters.
     *
     * @param string $dcs one entry, or several with commas between them
     * @param string ...$more
     * @return $this
     */
    public function withBlackListDCs($dcs, ...$more) {}

    /**
     * Applies `cassandra://user:password@host:port,host/keyspace?name=value`. The keyspace becomes the default of
     * `connect()`.
     *
     * @param string $url
     * @return $this
     * @throws \Cassandra\Exception\InvalidArgumentException also for an unknown parameter
     */
    public function withUrl(#[\SensitiveParameter] $url) {}

    /**
     * Has rows hold ints, strings, `DateTimeImmutable` and arrays in place of the value classes. Off by default.
     *
     * @param bool $enabled
     * @return $this
     */
    public function withPlainValues($enabled = true) {}
}
