<?php

declare(strict_types=1);

namespace Cassandra\Testing;

use Cassandra\Cluster\Builder;
use PHPUnit\Framework\Assert;

/**
 * Some nodes of a cluster: all, a datacenter's, a group or one. Each method has taken effect when it returns.
 *
 * Where a method takes a `$text`, it means the statements that contain it, in any case. PREPARE requests count only
 * if `$kind` names them; USE and reads of system tables, which drivers send of their own accord, only with `$internal`.
 */
class Nodes
{
    /**
     * @internal
     *
     * @param list<int>|null $ids null for whichever nodes the ring has
     */
    public function __construct(
        protected readonly Control $control,
        private readonly ?array $ids,
    ) {}

    /** @return list<ClusterNode> */
    public function nodes(): array
    {
        return array_map(fn(int $id): ClusterNode => new ClusterNode($this->control, $id), $this->ids());
    }

    /** A new cluster builder with these nodes as its contact points, and without persistent sessions. */
    public function builder(): Builder
    {
        return Control::builder(...array_map(static fn(ClusterNode $node): string => $node->address(), $this->nodes()));
    }

    /** Shuts the nodes down: connections close, ports refuse, and peers announce them as down. Their data stays. */
    public function stop(): void
    {
        $this->inflict('stop');
    }

    /** Like stop(), but connections are reset, as when a process dies. */
    public function kill(): void
    {
        $this->inflict('kill');
    }

    /** Freezes the nodes. They answer nobody, yet their peers take them to be up, so requests time out. */
    public function pause(): void
    {
        $this->inflict('pause');
    }

    /** Delays every answer of the nodes, to clients and to peers. */
    public function slow(float $seconds): void
    {
        $this->inflict(['slow' => ['millis' => Control::milliseconds($seconds)]]);
    }

    /** Splits the network: these nodes and the rest take each other to be down. Clients still reach both sides. */
    public function isolate(): void
    {
        $this->inflict('isolate');
    }

    /** Like isolate(), and clients hear nothing from these nodes either. */
    public function cutOff(): void
    {
        $this->inflict('cut_off');
    }

    /** Starts the nodes if they are stopped, and undoes pause(), slow(), isolate() and cutOff(). Hints are delivered. */
    public function resume(): void
    {
        $this->inflict('resume');
    }

    public function restart(): void
    {
        $this->stop();
        $this->resume();
    }

    /** Resets every connection to the nodes, which stay up. */
    public function dropConnections(): void
    {
        $this->inflict('drop_connections');
    }

    public function forgetPreparedStatements(): void
    {
        $this->inflict('forget_prepared');
    }

    /**
     * Begins a rule for the next matching requests that any of these nodes receives. The oldest rule that matches wins.
     *
     * @param int|null $times how many requests it is for; null for all
     * @param int $after how many matching requests to let pass first
     * @param 'QUERY'|'PREPARE'|'EXECUTE'|'BATCH'|null $kind
     */
    public function on(
        string $text = '',
        ?int $times = 1,
        int $after = 0,
        ?string $kind = null,
        bool $internal = false,
    ): Rule {
        return new Rule($this->control, [
            'filter' => $this->filter($text, $kind, $internal),
            'times' => $times,
            'after' => $after,
        ]);
    }

    public function clearRules(): void
    {
        $this->control->send('clear_rules', $this->ids());
    }

    /**
     * The requests that clients sent to these nodes, oldest first.
     *
     * @param 'QUERY'|'PREPARE'|'EXECUTE'|'BATCH'|null $kind
     *
     * @return list<Request>
     */
    public function received(string $text = '', ?string $kind = null, bool $internal = false): array
    {
        /**
         * @var list<array{
         *     node: int, connection: int, kind: string, statement: string, consistency: ?int, serialConsistency: ?int,
         *     timestamp: ?int, keyspace: ?string, pageSize: ?int, time: float,
         * }> $requests
         */
        $requests = $this->control->send('received', $this->filter($text, $kind, $internal));

        return array_map(
            static fn(array $fields): Request => new Request(
                $fields['node'] + 1,
                $fields['connection'],
                $fields['kind'],
                $fields['statement'],
                $fields['consistency'],
                $fields['serialConsistency'],
                $fields['timestamp'],
                $fields['keyspace'],
                $fields['pageSize'],
                $fields['time'],
            ),
            $requests,
        );
    }

    /** @param 'QUERY'|'PREPARE'|'EXECUTE'|'BATCH'|null $kind */
    public function countReceived(string $text = '', ?string $kind = null, bool $internal = false): int
    {
        return (int) $this->control->send('count_received', $this->filter($text, $kind, $internal));
    }

    public function clearReceived(): void
    {
        $this->control->send('clear_received', $this->ids());
    }

    /**
     * A PHPUnit assertion that the nodes received a statement.
     *
     * @param int|null $times exactly how often; null for at least once
     * @param int|null $consistency a Cassandra::CONSISTENCY_* that it must have had
     */
    public function assertReceived(string $text, ?int $times = null, ?int $consistency = null): void
    {
        $hasLevel = static fn(Request $request): bool => (
            $consistency === null
            || $request->consistency === $consistency
        );
        $count = count(array_filter($this->received($text), $hasLevel));
        $holds = $times === null ? $count > 0 : $count === $times;
        Assert::assertTrue(
            $holds,
            $holds
                ? ''
                : sprintf(
                    "Expected \"%s\"%s %s, but it came %d time(s). The last requests were:\n%s",
                    $text,
                    $consistency === null ? '' : ' at ' . Request::levelName($consistency),
                    $times === null ? 'at least once' : "{$times} time(s)",
                    $count,
                    implode("\n", array_slice($this->received(), -20)),
                ),
        );
    }

    /** How many connections the nodes have accepted since the cluster was started or reset. */
    public function connectionsAccepted(): int
    {
        return $this->total('accepted');
    }

    public function connectionsOpen(): int
    {
        return $this->total('open');
    }

    /** How many writes the nodes are keeping for replicas that missed them. */
    public function hints(): int
    {
        return $this->total('hints');
    }

    /** Runs anti-entropy repair on each of the nodes, for which all replicas of their ranges must be reachable. */
    public function repair(?string $keyspace = null): void
    {
        $this->maintain('repair', $keyspace);
    }

    /** Drops overwritten cells, and tombstones that are older than their table's gc_grace_seconds. */
    public function compact(?string $keyspace = null): void
    {
        $this->maintain('compact', $keyspace);
    }

    /** @return list<int> */
    protected function ids(): array
    {
        return $this->ids ?? array_keys($this->control->nodes());
    }

    private function inflict(mixed $fault): void
    {
        $this->control->send('fault', [$this->ids(), $fault]);
    }

    private function maintain(string $tool, ?string $keyspace): void
    {
        foreach ($this->ids() as $id) {
            $this->control->send('tool', [$id, [$tool => ['keyspace' => $keyspace, 'tables' => []]]]);
        }
    }

    /** @param 'accepted'|'open'|'hints' $fact */
    private function total(string $fact): int
    {
        return array_sum(array_map(fn(int $id): int => $this->control->node($id)[$fact], $this->ids()));
    }

    /** @return array<string, mixed> */
    private function filter(string $text, ?string $kind, bool $internal): array
    {
        return ['nodes' => $this->ids(), 'text' => $text, 'kind' => $kind, 'internal' => $internal];
    }
}
