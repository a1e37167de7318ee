<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra\Connection;
use Cassandra\Connection\ConnectionOptions;
use Cassandra\Connection\SocketNodeConfig;
use Cassandra\Protocol\ProtocolVersion;
use Cassandra\Request\Options\ExecuteOptions;
use Cassandra\Response\Result\RowsResult;
use Cassandra\Value\EncodeOption\TimestampEncodeOption;
use Cassandra\Value\ValueEncodeConfig;

/** MichaelRoosz/php-cassandra on protocol v4, with timestamps as ints, which it decodes fastest. */
final class PurePhpClient implements Client
{
    private readonly Connection $connection;

    public function __construct(
        private readonly string $host,
        private readonly int $port,
    ) {
        $this->connection = $this->connect();
        $this->connection->configureValueEncoding(
            new ValueEncodeConfig(timestampEncodeOption: TimestampEncodeOption::AS_INT),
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

    public function connectAndClose(): void
    {
        $this->connect()->disconnect();
    }

    private function connect(): Connection
    {
        $options = new ConnectionOptions(allowedProtocolVersions: [ProtocolVersion::V4]);
        $connection = new Connection([new SocketNodeConfig($this->host, $this->port)], options: $options);
        $connection->connect();

        return $connection;
    }
}
