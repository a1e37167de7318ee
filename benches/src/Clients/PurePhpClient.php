<?php

declare(strict_types=1);

namespace Cassandra\Benches\Clients;

use Cassandra\Benches\Dataset;
use Cassandra\Benches\Endpoint;
use Cassandra\Benches\Read;
use Cassandra\Benches\Transport;
use Cassandra\Connection;
use Cassandra\Connection\ConnectionOptions;
use Cassandra\Connection\SocketNodeConfig;
use Cassandra\Connection\StreamNodeConfig;
use Cassandra\Protocol\ProtocolVersion;
use Cassandra\Request\BatchType;
use Cassandra\Request\Options\ExecuteOptions;
use Cassandra\Response\Result\RowsResult;
use Cassandra\Value\EncodeOption\DateEncodeOption;
use Cassandra\Value\EncodeOption\DurationEncodeOption;
use Cassandra\Value\EncodeOption\TimeEncodeOption;
use Cassandra\Value\EncodeOption\TimestampEncodeOption;
use Cassandra\Value\ValueEncodeConfig;

/** MichaelRoosz/php-cassandra. */
final class PurePhpClient implements Client
{
    private readonly Connection $connection;

    public function __construct(
        private readonly Endpoint $endpoint,
    ) {
        $this->connection = $this->connect();
        $this->connection->configureValueEncoding(self::encoding());
    }

    /** Dates and times as numbers, which it decodes fastest. */
    public static function encoding(): ValueEncodeConfig
    {
        return new ValueEncodeConfig(
            dateEncodeOption: DateEncodeOption::AS_INT,
            durationEncodeOption: DurationEncodeOption::AS_NATIVE_VALUE,
            timeEncodeOption: TimeEncodeOption::AS_INT,
            timestampEncodeOption: TimestampEncodeOption::AS_INT,
        );
    }

    public function prepare(string $cql): mixed
    {
        return $this->connection->prepare($cql);
    }

    public function execute(mixed $statement, array $calls): int
    {
        $connection = $this->connection;
        $sum = 0;
        foreach ($calls as $arguments) {
            $result = $connection->execute($statement, $arguments);
            $sum += $result instanceof RowsResult ? Read::user($result->fetch()) : 0;
        }

        return $sum;
    }

    public function executeAsync(mixed $statement, array $calls): int
    {
        $connection = $this->connection;
        $pending = [];
        foreach ($calls as $arguments) {
            $pending[] = $connection->executeAsync($statement, $arguments);
        }
        $sum = 0;
        foreach ($pending as $request) {
            $result = $request->getResult();
            $sum += $result instanceof RowsResult ? Read::user($result->fetch()) : 0;
        }

        return $sum;
    }

    public function load(mixed $statement, array $calls): void
    {
        foreach (array_chunk($calls, Dataset::USERS) as $chunk) {
            $this->executeAsync($statement, $chunk);
        }
    }

    public function query(array $queries): int
    {
        $connection = $this->connection;
        $sum = 0;
        foreach ($queries as $cql) {
            $sum += Read::user($connection->query($cql)->asRowsResult()->fetch());
        }

        return $sum;
    }

    public function page(mixed $statement): iterable
    {
        return $this->connection->execute($statement, options: new ExecuteOptions(pageSize: Dataset::PAGE));
    }

    public function pages(mixed $statement, int $pageSize): iterable
    {
        $state = null;
        do {
            $options = new ExecuteOptions(pageSize: $pageSize, pagingState: $state);
            $page = $this->connection->execute($statement, options: $options);
            yield $page;
            $state = $page->getRowsMetadata()->pagingState;
        } while ($state !== null);
    }

    public function batch(mixed $statement, array $calls): void
    {
        $batch = $this->connection->createBatchRequest(BatchType::UNLOGGED);
        foreach ($calls as $arguments) {
            $batch->appendPreparedStatement($statement, $arguments);
        }
        $this->connection->batch($batch);
    }

    public function connectAndClose(): void
    {
        $this->connect()->disconnect();
    }

    private function connect(): Connection
    {
        $to = $this->endpoint;
        $options = new ConnectionOptions(
            enableCompression: $to->transport === Transport::Lz4,
            allowedProtocolVersions: [$to->transport === Transport::V5 ? ProtocolVersion::V5 : ProtocolVersion::V4],
        );
        $node = $to->certificate === null
            ? new SocketNodeConfig($to->host, $to->port)
            : new StreamNodeConfig($to->host, $to->port, sslOptions: ['cafile' => $to->certificate]);
        $connection = new Connection([$node], options: $options);
        $connection->connect();

        return $connection;
    }
}
