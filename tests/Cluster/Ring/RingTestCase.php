<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Ring;

use Cassandra;
use Cassandra\Exception\RuntimeException;
use Cassandra\Rows;
use Cassandra\Testing\Cluster;
use Cassandra\Testing\UsesCassandra;
use Cassandra\Tests\Support\Expect;
use Closure;
use PHPUnit\Framework\TestCase;

/** Tests of the bundled cluster itself, in which each request names its coordinator and is never retried. */
abstract class RingTestCase extends TestCase
{
    use UsesCassandra;

    protected const SCHEMA = __DIR__ . '/../../data/kit/schema.cql';

    protected Cluster $cluster;

    protected string $keyspace;

    protected function tearDown(): void
    {
        unset($this->cluster);
    }

    /** A replica's time is reckoned and not measured, so a short timeout is safe on a busy machine. */
    protected function start(int|array $nodes): void
    {
        $database = $this->cassandra(self::SCHEMA, nodes: $nodes, timeout: 0.01);
        [$this->cluster, $this->keyspace] = [$database->cluster(), $database->keyspace];
    }

    protected function via(int $node, string $level, string $cql, array $options = []): Rows
    {
        $options += ['consistency' => self::level($level), 'timeout' => 60];

        return $this->cluster->node($node)->session($this->keyspace)->execute($cql, $options);
    }

    /** At ONE, a coordinator that is a replica answers from its own data. */
    protected function valueOn(int $node, string $level = 'ONE'): ?int
    {
        return $this->via($node, $level, 'SELECT v FROM items WHERE k = 1')->first()['v'] ?? null;
    }

    protected static function level(string $name): int
    {
        return constant(Cassandra::class . "::CONSISTENCY_{$name}");
    }

    protected static function assertUnavailable(
        string $level,
        int $required,
        int $alive,
        Closure $call,
    ): RuntimeException {
        $error = Expect::throws(
            Cassandra\Exception\UnavailableException::class,
            "Cannot achieve consistency level {$level}",
            $call,
        );
        self::assertSame([self::level($level), $required, $alive], [
            $error->getConsistency(),
            $error->getRequiredReplicas(),
            $error->getAliveReplicas(),
        ]);

        return $error;
    }

    protected static function assertWriteTimeout(
        string $level,
        string $type,
        int $required,
        int $received,
        Closure $call,
    ): void {
        $error = Expect::throws(Cassandra\Exception\WriteTimeoutException::class, 'timed out', $call);
        self::assertSame([self::level($level), $type, $required, $received], [
            $error->getConsistency(),
            $error->getWriteType(),
            $error->getRequiredReplicas(),
            $error->getReceivedReplicas(),
        ]);
    }
}
