<?php

declare(strict_types=1);

namespace Cassandra;

/** Settings for some of a session's requests. What a profile does not set is taken from the builder. */
final class ExecutionProfile
{
    /**
     * Sets the default of the `consistency` option.
     *
     * @param \Cassandra::CONSISTENCY_* $consistency
     * @return $this
     */
    public function withConsistency($consistency) {}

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
}
