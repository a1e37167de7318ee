<?php

declare(strict_types=1);

namespace Cassandra\Testing;

use Stringable;

/** A request that a node received from a client. */
final class Request implements Stringable
{
    private const LEVELS = [
        'ANY',
        'ONE',
        'TWO',
        'THREE',
        'QUORUM',
        'ALL',
        'LOCAL_QUORUM',
        'EACH_QUORUM',
        'SERIAL',
        'LOCAL_SERIAL',
        'LOCAL_ONE',
    ];

    /**
     * @internal
     *
     * @param int $node the node's number
     * @param int $connection a number that no other connection to the cluster has
     * @param string $kind QUERY, PREPARE, EXECUTE or BATCH
     * @param string $statement its CQL; that of a batch's statements with `; ` between them
     * @param int|null $consistency a Cassandra::CONSISTENCY_*; a PREPARE has none
     * @param int|null $timestamp the client's, in microseconds
     * @param string|null $keyspace the connection's
     * @param float $time when it came, comparable with microtime(true)
     */
    public function __construct(
        public readonly int $node,
        public readonly int $connection,
        public readonly string $kind,
        public readonly string $statement,
        public readonly ?int $consistency,
        public readonly ?int $serialConsistency,
        public readonly ?int $timestamp,
        public readonly ?string $keyspace,
        public readonly ?int $pageSize,
        public readonly float $time,
    ) {}

    /** @internal */
    public static function levelName(int $consistency): string
    {
        return self::LEVELS[$consistency] ?? (string) $consistency;
    }

    public function __toString(): string
    {
        $level = $this->consistency === null ? '' : ' at ' . self::levelName($this->consistency);

        return "node {$this->node}: {$this->kind}{$level}: {$this->statement}";
    }
}
