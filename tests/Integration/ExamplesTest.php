<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration;

use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Process;
use Cassandra\Tests\Support\Server;

final class ExamplesTest extends IntegrationTestCase
{
    private const DIRECTORY = __DIR__ . '/../../examples';

    /** @dataProvider examplesWithFixedOutput */
    public function testAnExamplePrintsItsRecordedOutput(string $name): void
    {
        self::assertStringEqualsFile(self::DIRECTORY . "/output/{$name}.txt", self::runExample($name));
    }

    public static function examplesWithFixedOutput(): iterable
    {
        foreach (glob(self::DIRECTORY . '/*.php') as $file) {
            $name = basename($file, '.php');
            if (!str_starts_with($name, 'list_tables')) {
                yield $name => [$name];
            }
        }
    }

    public function testTablesAreListed(): void
    {
        self::assertListsTables('list_tables');
    }

    public function testTablesAreListedAsIn2015(): void
    {
        if (!Server::get()->isBundledNode()) {
            self::markTestSkipped('Cassandra 3 and later have no system.schema_columnfamilies.');
        }

        self::assertListsTables('list_tables_2015');
    }

    private static function assertListsTables(string $example): void
    {
        $table = self::createTable('k int PRIMARY KEY');

        $lines = explode("\n", self::runExample($example));

        self::assertContains('system.local', $lines);
        self::assertContains(self::keyspace() . ".{$table}", $lines);
    }

    /** Runs an example with the test's server in place of the default one, and its keyspace in place of `demo`. */
    private static function runExample(string $name): string
    {
        $server = Server::get();
        $code = strtr(file_get_contents(self::DIRECTORY . "/{$name}.php"), [
            '<?php' => '',
            'cluster()->build()' => "cluster()->withContactPoints('{$server->host}')->withPort({$server->port})->build()",
            'demo' => self::keyspace(),
        ]);
        $environment = ['CASSANDRA_HOST' => $server->host, 'CASSANDRA_PORT' => (string) $server->port];

        return Process::php($code, environment: $environment)->output();
    }
}
