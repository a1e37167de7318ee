<?php

declare(strict_types=1);

namespace Cassandra\Testing;

use Cassandra;
use Cassandra\Cluster\Builder;
use Cassandra\DefaultSession;
use InvalidArgumentException;
use RuntimeException;

/**
 * What a cluster and its nodes share: the process, the commands that it takes, and the sessions made for tests.
 *
 * @internal
 *
 * @phpstan-type NodeFacts array{
 *     host: string, port: int, datacenter: string, rack: string, hasLeft: bool, hints: int, accepted: int, open: int,
 * }
 */
final class Control
{
    /** @var array<string, DefaultSession> */
    public array $sessions = [];

    public function __construct(
        public readonly Node $process,
    ) {}

    /** @throws RuntimeException if the node refuses, with its reason */
    public function send(string $command, mixed $arguments = null): mixed
    {
        $line = json_encode($arguments === null ? $command : [$command => $arguments], JSON_THROW_ON_ERROR);
        /** @var array{ok?: mixed, error?: string} $answer */
        $answer = json_decode($this->process->exchange($line), true, flags: JSON_THROW_ON_ERROR);

        return isset($answer['error']) ? throw new RuntimeException($answer['error']) : $answer['ok'] ?? null;
    }

    /** @return array<int, NodeFacts> the nodes of the ring by id, which is one less than a node's number */
    public function nodes(): array
    {
        /** @var array<int, NodeFacts> $nodes */
        $nodes = $this->send('nodes');

        return array_filter($nodes, static fn(array $node): bool => !$node['hasLeft']);
    }

    /** @return NodeFacts */
    public function node(int $id): array
    {
        return $this->nodes()[$id] ?? throw new InvalidArgumentException('Node ' . ($id + 1) . ' is not in the ring');
    }

    /** A builder whose connections are its own, so that no test inherits another's view of the cluster. */
    public static function builder(string ...$addresses): Builder
    {
        return Cassandra::cluster()->withContactPoints(implode(',', $addresses))->withPersistentSessions(false);
    }

    public static function milliseconds(float $seconds): int
    {
        if (!is_finite($seconds) || $seconds < 0) {
            throw new InvalidArgumentException("Expected a number of seconds that is not negative, got {$seconds}");
        }

        return (int) round($seconds * 1000);
    }
}
