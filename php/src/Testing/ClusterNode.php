<?php

declare(strict_types=1);

namespace Cassandra\Testing;

use Cassandra\DefaultSession;

/** One node of a Cluster. */
final class ClusterNode extends Nodes
{
    /** From 1, in the order in which the nodes were made. */
    public readonly int $number;

    public readonly string $datacenter;

    public readonly string $rack;

    /** @internal */
    public function __construct(Control $control, int $id)
    {
        parent::__construct($control, [$id]);
        $facts = $control->node($id);
        $this->number = $id + 1;
        $this->datacenter = $facts['datacenter'];
        $this->rack = $facts['rack'];
    }

    public function host(): string
    {
        return $this->control->node($this->number - 1)['host'];
    }

    public function port(): int
    {
        return $this->control->node($this->number - 1)['port'];
    }

    /** `host:port`, as a contact point. */
    public function address(): string
    {
        ['host' => $host, 'port' => $port] = $this->control->node($this->number - 1);

        return str_contains($host, ':') ? "[{$host}]:{$port}" : "{$host}:{$port}";
    }

    /** A new session whose every request this node coordinates, and which retries nothing. */
    public function session(?string $keyspace = null): DefaultSession
    {
        $builder = $this
            ->builder()
            ->withContactPointsOnly()
            ->withRetryPolicy(new \Cassandra\RetryPolicy\Fallthrough());

        return $builder->build()->connect($keyspace);
    }

    /** How many partitions of a table this very node holds, counting those that are only a tombstone. */
    public function storedPartitions(string $keyspace, string $table): int
    {
        return (int) $this->control->send('stored_partitions', [
            'node' => $this->number - 1,
            'keyspace' => $keyspace,
            'table' => $table,
        ]);
    }

    /** Restarts the node with its data and tokens at another IP address; by default, the next on loopback. */
    public function restartAt(?string $host = null): void
    {
        $this->control->send('readdress', [$this->number - 1, $host]);
    }

    /** Decommissions the node: it hands its data on and leaves the ring. All nodes must be up and reach each other. */
    public function leave(): void
    {
        $this->control->send('leave', $this->number - 1);
    }
}
