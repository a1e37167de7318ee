<?php

declare(strict_types=1);

namespace Cassandra\Benches\Clients;

use Cassandra;
use Cassandra\BatchStatement;
use Cassandra\Benches\Contestant;
use Cassandra\Benches\Endpoint;
use Cassandra\Benches\Read;
use Cassandra\Benches\Transport;
use Cassandra\Cluster;
use Cassandra\Session;
use Cassandra\SSLOptions;

/** This extension or the C extension, whichever is loaded. */
final class ExtensionClient implements Client
{
    /** The builder's settings that the tuned C extension has off. Threads and connections are best at their default of 1. */
    public const TUNED_OFF = ['withSchemaMetadata', 'withTokenAwareRouting', 'withLatencyAwareRouting'];

    /** In a bulk load. The C extension does best with a sliding window of about this many futures. */
    private const IN_FLIGHT = 1024;

    public readonly Session $session;

    public readonly Cluster $transientCluster;

    // The C extension frees these when only a session refers to them.
    private readonly Cluster $cluster;

    private readonly SSLOptions $ssl;

    public function __construct(Endpoint $endpoint, Contestant $contestant, bool $hasPlainValues)
    {
        $builder = Cassandra::cluster()->withContactPoints($endpoint->host)->withPort($endpoint->port);
        foreach ($contestant === Contestant::TunedC ? self::TUNED_OFF : [] as $setting) {
            $builder = $builder->{$setting}(false);
        }
        if ($endpoint->certificate !== null) {
            $ssl = Cassandra::ssl()->withTrustedCerts($endpoint->certificate);
            $this->ssl = $ssl->withVerifyFlags(Cassandra::VERIFY_PEER_CERT | Cassandra::VERIFY_PEER_IDENTITY)->build();
        }
        $builder = match ($endpoint->transport) {
            Transport::Usual => $builder,
            Transport::V4 => $builder->withProtocolVersion(4),
            Transport::V5 => $builder->withProtocolVersion(5),
            Transport::Tls => $builder->withSSL($this->ssl),
            Transport::Lz4 => $builder->withCompression('lz4'),
        };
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

    public function pages(mixed $statement, int $pageSize): iterable
    {
        $page = $this->session->execute($statement, ['page_size' => $pageSize]);
        while ($page !== null) {
            yield $page;
            $page = $page->isLastPage() ? null : $page->nextPage();
        }
    }

    public function batch(mixed $statement, array $calls): void
    {
        $batch = new BatchStatement(Cassandra::BATCH_UNLOGGED);
        foreach ($calls as $arguments) {
            $batch->add($statement, $arguments);
        }
        $this->session->execute($batch);
    }

    public function connectAndClose(): void
    {
        $this->transientCluster->connect()->close();
    }
}
