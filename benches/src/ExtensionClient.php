<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra;
use Cassandra\Cluster;
use Cassandra\Session;

/** This extension or the C extension, whichever is loaded, with default settings. */
final class ExtensionClient implements Client
{
    // The C extension frees a cluster that only its session refers to.
    private readonly Cluster $cluster;

    private readonly Cluster $transientCluster;

    private readonly Session $session;

    public function __construct(string $host, int $port)
    {
        $builder = Cassandra::cluster()->withContactPoints($host)->withPort($port);
        $this->cluster = $builder->build();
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
