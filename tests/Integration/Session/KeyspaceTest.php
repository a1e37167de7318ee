<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Session;

use Cassandra\Exception\InvalidQueryException;
use Cassandra\Exception\RuntimeException;
use Cassandra\Session;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;

/** A session is a handle with a keyspace of its own, although its connections are shared. */
final class KeyspaceTest extends IntegrationTestCase
{
    private const WHERE = 'SELECT name FROM place';

    private static string $first;

    /** It has a capital letter, so it needs quotes. */
    private static string $second;

    public static function setUpBeforeClass(): void
    {
        self::$first = self::keyspace();
        self::$second = '"' . ucfirst(self::uniqueName()) . '"';
        self::session()->execute('CREATE KEYSPACE ' . self::$second . ' WITH replication = ' . self::REPLICATION);
        foreach (['first' => self::$first, 'second' => self::$second] as $name => $keyspace) {
            self::session()->execute("CREATE TABLE {$keyspace}.place (name text PRIMARY KEY)");
            self::session()->execute("INSERT INTO {$keyspace}.place (name) VALUES ('{$name}')");
        }
    }

    public static function tearDownAfterClass(): void
    {
        self::dropKeyspace(self::$second);
        parent::tearDownAfterClass();
    }

    public function testANameIsFoldedUnlessItIsQuoted(): void
    {
        self::assertSame('first', self::place(self::connect(strtoupper(self::$first))));
        self::assertSame('second', self::place(self::connect(self::$second)));
        Expect::throws(RuntimeException::class, 'does not exist', static fn() => self::connect(trim(
            self::$second,
            '"',
        )));
    }

    public function testAnUnknownKeyspaceIsNamedAndIsNeverRunAsCql(): void
    {
        foreach (['no_such_keyspace', self::$first . '; drop table place', self::$first . '" --'] as $name) {
            Expect::throws(RuntimeException::class, $name, static fn() => self::connect($name), 0x0100_000F);
        }
        $use = static fn() => self::connect(null)->execute('USE no_such_keyspace');
        Expect::throws(InvalidQueryException::class, 'no_such_keyspace', $use, 0x0200_2200);
    }

    public function testAnEmptyNameMeansNoKeyspace(): void
    {
        Expect::throws(InvalidQueryException::class, 'No keyspace', static fn() => self::place(self::connect('')));
    }

    public function testUseMovesOnlyItsOwnSession(): void
    {
        [$moved, $other] = [self::connect(self::$first), self::connect(self::$first)];

        self::assertCount(0, $moved->execute('/* away */ use ' . self::$second . ';'));

        self::assertSame('second', self::place($moved));
        self::assertSame('first', self::place($other));
        self::assertSame('first', self::place(self::connect(self::$first)));
    }

    public function testUseWorksPreparedAndWithoutBeingAwaited(): void
    {
        $session = self::connect(null);
        $session->execute($session->prepare('USE ' . self::$second), ['arguments' => []]);
        self::assertSame('second', self::place($session));

        $session->executeAsync('USE ' . self::$first);
        self::assertSame('first', self::place($session));
    }

    public function testSessionsOpenedTogetherStayApart(): void
    {
        $cluster = self::builder()->build();
        $futures = [$cluster->connectAsync(self::$first), $cluster->connectAsync(self::$second)];
        $place = static fn($session) => $session->execute($session->prepare(self::WHERE))->first()['name'];

        self::assertSame(['first', 'second'], [$place($futures[0]->get()), $place($futures[1]->get())]);
        self::assertSame($futures[0]->get(), $futures[0]->get());
    }

    public function testAStatementAndItsPagesKeepTheKeyspaceThatTheyBeganWith(): void
    {
        $session = self::connect(self::$first);
        $session->execute('CREATE TABLE pair (k int, c int, PRIMARY KEY (k, c))');
        $session->execute('INSERT INTO pair (k, c) VALUES (1, 1)');
        $session->execute('INSERT INTO pair (k, c) VALUES (1, 2)');
        $statement = $session->prepare(self::WHERE);
        $page = $session->execute('SELECT c FROM pair', ['page_size' => 1]);

        $session->execute('USE ' . self::$second);

        self::assertSame('first', $session->execute($statement)->first()['name']);
        self::assertSame(['c' => 2], $page->nextPage()->first());
    }

    /**
     * @testWith [4]
     *           [5]
     */
    public function testASessionCanMakeItsDroppedKeyspaceAgain(int $version): void
    {
        $name = self::uniqueName();
        $create = "CREATE KEYSPACE {$name} WITH replication = " . self::REPLICATION;
        $cluster = self::builder()->withProtocolVersion($version)->withRequestTimeout(60)->build();
        $session = $cluster->connect();
        $session->execute($create);
        $session->execute("USE {$name}");
        $session->execute("DROP KEYSPACE {$name}");
        Expect::throws(RuntimeException::class, $name, static fn() => $cluster->connect($name));
        Expect::throws(InvalidQueryException::class, $name, static fn() => self::place($session));

        $session->execute($create);
        $session->execute('CREATE TABLE place (name text PRIMARY KEY)');
        $session->execute('INSERT INTO place (name) VALUES (?)', ['arguments' => ['again']]);

        self::assertSame('again', self::place($session));
        self::dropKeyspace($name);
    }

    private static function connect(?string $keyspace): Session
    {
        return self::builder()->withRequestTimeout(60)->build()->connect($keyspace);
    }

    private static function place(Session $session): string
    {
        return $session->execute(self::WHERE)->first()['name'];
    }
}
