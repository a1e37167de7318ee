<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration;

use Cassandra;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Misuse;
use Closure;
use ReflectionClass;
use ReflectionExtension;

/** Every class of the extension but the values, which the unit test of the same name has. */
final class MisuseTest extends IntegrationTestCase
{
    private const QUERY = 'SELECT key FROM system.local';

    /** @return iterable<string, array{string}> */
    public static function classes(): iterable
    {
        foreach (array_diff_key(
            (new ReflectionExtension('cassandra'))->getClasses(),
            Misuse::values(),
        ) as $name => $class) {
            if (!$class->isInterface()) {
                yield $name => [$name];
            }
        }
    }

    /** @dataProvider classes */
    public function testEveryMisuseGivesAResultOrAnException(string $class): void
    {
        Misuse::sweep($class, self::maker($class));
    }

    private static function table(): Cassandra\Table
    {
        $keyspace = static fn() => self::session()->schema()->keyspace(self::keyspace());
        if (!$keyspace()->table('indexed')) {
            self::session()->execute('CREATE TABLE indexed (k int PRIMARY KEY, v text)');
            self::session()->execute('CREATE INDEX by_v ON indexed (v)');
        }

        return $keyspace()->table('indexed');
    }

    /**
     * Whatever can connect comes from the test server's builder.
     *
     * @return (Closure(): object)|null
     */
    private static function maker(string $class): ?Closure
    {
        $session = static fn() => self::builder()->withPersistentSessions(false)->build()->connect();
        $reflection = new ReflectionClass($class);

        return match ($class) {
            Cassandra\Cluster\Builder::class => self::builder(...),
            Cassandra\DefaultCluster::class => static fn() => self::builder()->build(),
            Cassandra\DefaultSession::class => $session,
            Cassandra\FutureSession::class => static fn() => self::builder()->build()->connectAsync(),
            Cassandra\FutureClose::class => static fn() => $session()->closeAsync(),
            Cassandra\FutureRows::class => static fn() => self::session()->executeAsync(self::QUERY),
            Cassandra\FuturePreparedStatement::class => static fn() => self::session()->prepareAsync(self::QUERY),
            Cassandra\FutureValue::class => static fn() => self::session()->execute(self::QUERY)->nextPageAsync(),
            Cassandra\Rows::class => static fn() => self::session()->execute(self::QUERY, ['page_size' => 1]),
            Cassandra\RowStream::class => static fn() => self::session()->execute(self::QUERY)->stream(),
            Cassandra\PreparedStatement::class => static fn() => self::session()->prepare(self::QUERY),
            Cassandra\SimpleStatement::class => static fn() => new $class(self::QUERY),
            Cassandra\ExecutionOptions::class => static fn() => new $class(['arguments' => [1]]),
            Cassandra\RetryPolicy\Logging::class => static fn() => new $class(new Cassandra\RetryPolicy\Fallthrough()),
            Cassandra\DefaultSchema::class => static fn() => self::session()->schema(),
            Cassandra\DefaultKeyspace::class => static fn() => self::session()->schema()->keyspace(self::keyspace()),
            Cassandra\DefaultTable::class => self::table(...),
            Cassandra\DefaultColumn::class => static fn() => self::table()->column('v'),
            Cassandra\DefaultIndex::class => static fn() => self::table()->index('by_v'),
            default => $reflection->isInstantiable() && !$reflection->getConstructor()?->getNumberOfRequiredParameters()
                ? static fn() => new $class()
                : null,
        };
    }
}
