<?php

declare(strict_types=1);

namespace Cassandra\Testing;

use Cassandra\DefaultSession;
use InvalidArgumentException;
use RuntimeException;
use Stringable;

/** A cluster on a free loopback port that a test can break. It runs until shutDown(), or until nothing refers to it. */
final class Cluster extends Nodes
{
    /**
     * Starts a cluster and waits until all its nodes accept connections.
     *
     * @param int|array<string, int|list<string>> $nodes how many nodes; or for each datacenter, how many or their racks
     * @param float|null $timeout how many seconds a coordinator waits for replicas; by default as long as Cassandra
     * @param float|null $hintWindow for how many seconds hints are made for a node that is down; 0 turns them off
     * @param list<string> $options further arguments of `cassandra-node serve`
     *
     * @throws RuntimeException if it does not start, with what it printed
     */
    public static function start(
        int|array $nodes = 3,
        ?float $timeout = null,
        ?float $hintWindow = null,
        array $options = [],
    ): self {
        $arguments = [
            '--test-kit',
            ...self::layout($nodes),
            ...($timeout === null ? [] : ["--timeout={$timeout}"]),
            ...($hintWindow === null ? [] : ["--hint-window={$hintWindow}"]),
            // Only Linux has the whole of 127.0.0.0/8 without being told.
            ...(PHP_OS_FAMILY === 'Linux' || in_array('--shared-address', $options, true) ? [] : ['--shared-address']),
            ...$options,
        ];
        $cluster = new self(new Control(Node::start($arguments)), null);
        $cluster->checkpoint();

        return $cluster;
    }

    /** A session with the driver's default settings. It is the same one until the next reset(). */
    public function session(?string $keyspace = null): DefaultSession
    {
        return $this->control->sessions[$keyspace ?? ''] ??= $this->builder()->build()->connect($keyspace);
    }

    /** @param int $number from 1 */
    public function node(int $number): ClusterNode
    {
        return new ClusterNode($this->control, $number - 1);
    }

    public function datacenter(string $name): Nodes
    {
        $nodes = array_filter($this->nodes(), static fn(ClusterNode $node): bool => $node->datacenter === $name);

        return $nodes === []
            ? throw new InvalidArgumentException("The cluster has no datacenter '{$name}'")
            : $this->group(...$nodes);
    }

    public function group(ClusterNode ...$nodes): Nodes
    {
        return new Nodes(
            $this->control,
            array_map(static fn(ClusterNode $node): int => $node->number - 1, array_values($nodes)),
        );
    }

    /**
     * The nodes that hold a partition, in the order of the ring.
     *
     * @param int|float|string|bool|Stringable ...$key a value for each column of the partition key, or its text in CQL
     *
     * @return list<ClusterNode>
     */
    public function replicas(string $keyspace, string $table, int|float|string|bool|Stringable ...$key): array
    {
        $text = static fn(int|float|string|bool|Stringable $value): string => is_bool($value)
            ? var_export($value, true)
            : (string) $value;
        /** @var list<int> $ids */
        $ids = $this->control->send('replicas', [
            'keyspace' => $keyspace,
            'table' => $table,
            'key' => array_map($text, array_values($key)),
        ]);

        return array_map(fn(int $id): ClusterNode => $this->node($id + 1), $ids);
    }

    /** Adds a node, which takes over its share of the data. All nodes must be up and reach each other. */
    public function join(string $datacenter = 'datacenter1', string $rack = 'rack1'): ClusterNode
    {
        return $this->node((int) $this->control->send('join', ['datacenter' => $datacenter, 'rack' => $rack]) + 1);
    }

    /** Moves the nodes' clock, which rules TTLs, now(), the hint window and gc_grace_seconds. */
    public function advanceClock(float $seconds): void
    {
        $this->control->send('advance_clock', ['millis' => Control::milliseconds($seconds)]);
    }

    /** Forgets all hints, so that replicas which missed writes stay stale. */
    public function dropHints(): void
    {
        $this->control->send('drop_hints');
    }

    /** Makes the present schema and data what reset() returns to. */
    public function checkpoint(): void
    {
        $this->control->send('checkpoint');
    }

    /**
     * Returns to the last checkpoint, or else to the start, with all nodes up, the real time, and no rules, hints or
     * record of requests. Nodes that joined or left stay so. If there was a fault or a rule, all connections close.
     */
    public function reset(): void
    {
        $this->control->sessions = [];
        $this->control->send('reset');
    }

    /** Ends the process, with all its data. */
    public function shutDown(): void
    {
        $this->control->sessions = [];
        $this->control->process->stop();
    }

    /**
     * @param int|array<string, int|list<string>> $nodes
     *
     * @return list<string>
     */
    private static function layout(int|array $nodes): array
    {
        if (is_int($nodes)) {
            return ["--nodes={$nodes}"];
        }
        $arguments = [];
        foreach ($nodes as $datacenter => $racks) {
            foreach (is_int($racks) ? array_fill(0, max($racks, 0), 'rack1') : $racks as $rack) {
                $arguments[] = "--node={$datacenter}:{$rack}";
            }
        }

        return $arguments ?: throw new InvalidArgumentException('A cluster needs at least one node');
    }
}
