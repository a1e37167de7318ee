<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra;
use Cassandra\Cluster;
use Cassandra\Session;

/** This extension or the C extension, whichever is loaded, with default settings. */
final class ExtensionClient implements Client
{
    /** In a bulk load. The C extension does best with a sliding window of about this many futures. */
    private const IN_FLIGHT = 1024;

    // The C extension frees a cluster that only its session refers to.
    private readonly Cluster $cluster;

    private readonly Cluster $transientCluster;

    private readonly Session $session;

    public function __construct(string $host, int $port, bool $hasPlainValues)
    {
        $builder = Cassandra::cluster()->withContactPoints($host)->withPort($port);
        $this->cluster = ($hasPlainValues ? $builder->withPlainValues() : $builder)->build();
        $this->transientCluster = $builder->withPersistentSessions(false)->build();
        $this->session = $this->cluster->connect();
    }

    public function prepare(string $cql): mixed
    {
        return $this->session->prepare($cql);
    }

    public function execute(mixed $statement, array $calls): int
    {
        $session = $this->session;
        $sum = 0;
        foreach ($calls as $arguments) {
            $row = $session->execute($statement, ['arguments' => $arguments])->first();
            $sum += $row === null ? 0 : Read::user($row);
        }

        return $sum;
    }

    public function executeAsync(mixed $statement, array $calls): int
    {
        $session = $this->session;
        $futures = [];
        foreach ($calls as $arguments) {
            $futures[] = $session->executeAsync($statement, ['arguments' => $arguments]);
        }
        $sum = 0;
        foreach ($futures as $future) {
            $row = $future->get()->first();
            $sum += $row === null ? 0 : Read::user($row);
        }

        return $sum;
    }

    public function load(mixed $statement, array $calls): void
    {
        $session = $this->session;
        if (method_exists($session, 'executeMany')) {
            $session->executeMany($statement, $calls, concurrency: self::IN_FLIGHT);

            return;
        }
        $futures = [];
        foreach ($calls as $index => $arguments) {
            ($futures[$index % self::IN_FLIGHT] ?? null)?->get();
            $futures[$index % self::IN_FLIGHT] = $session->executeAsync($statement, ['arguments' => $arguments]);
        }
        foreach ($futures as $future) {
            $future->get();
        }
    }

    /** The rows of all pages. */
    public function stream(string $cql, int $pageSize): iterable
    {
        return $this->session->execute($cql, ['page_size' => $pageSize, 'plain_values' => true])->stream();
    }

    public function query(array $queries): int
    {
        $session = $this->session;
        $sum = 0;
        foreach ($queries as $cql) {
            $sum += Read::user($session->execute($cql)->first());
        }

        return $sum;
    }

    public function page(mixed $statement): iterable
    {
        return $this->session->execute($statement);
    }

    public function connectAndClose(): void
    {
        $this->transientCluster->connect()->close();
    }
}
