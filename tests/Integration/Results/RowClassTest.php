<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Results;

use Cassandra;
use Cassandra\Exception\DomainException;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Rows;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Model\Address;
use Cassandra\Tests\Support\Model\Entity;
use Cassandra\Tests\Support\Model\Player;
use Cassandra\Tests\Support\Model\Suit;

final class RowClassTest extends IntegrationTestCase
{
    private const ID = '550e8400-e29b-41d4-a716-446655440000';

    private const COLUMNS = 'user_name, id, suit, joined_at, home, tags, level, points, version';

    public static function setUpBeforeClass(): void
    {
        self::session()->execute('CREATE TYPE address (city text, zip int)');
        self::session()
            ->execute(
                'CREATE TABLE players (k int PRIMARY KEY, user_name text, id uuid, suit text,
            joined_at timestamp, home frozen<address>, tags set<bigint>, level int, points bigint, version smallint)',
            );
        self::session()
            ->executeMany('INSERT INTO players (k, ' . self::COLUMNS . ') VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)', [
                [1, 'Ann', self::ID, Suit::Hearts, 1500, ['city' => 'Oslo', 'zip' => 150], [2, 1], 3, 4, 5],
                [2, 'Bo', self::ID, null, null, null, [], 0, null, 0],
            ]);
        self::session()
            ->executeMany('INSERT INTO players (k, user_name, suit, home) VALUES (?, ?, ?, ?)', [
                [3, 'Cy', 'secret', ['zip' => 1]],
                [4, '', null, null],
            ]);
    }

    public function testColumnsFillParametersAndPropertiesAsTheirTypesAsk(): void
    {
        $player = self::select(self::COLUMNS, 1)->first();

        self::assertSame(['Ann', 'Hello, Ann', 'nowhere', Suit::Hearts, '1.500', [1, 2], 3.0, 5], [
            $player->userName,
            $player->greeting,
            $player->country,
            $player->suit,
            $player->joinedAt->format('U.v'),
            $player->tags,
            $player->level,
            $player->version(),
        ]);
        self::assertEquals([new Cassandra\Uuid(self::ID), new Address('Oslo', 150)], [$player->id, $player->home]);
    }

    public function testNullFillsWhatIsNullableAndIsAnEmptyCollectionOtherwise(): void
    {
        $player = self::select(self::COLUMNS, 2)->first();

        self::assertSame([null, null, null, []], [$player->suit, $player->joinedAt, $player->home, $player->tags]);
    }

    public function testAPropertyThatTakesEitherFormFollowsTheSetting(): void
    {
        self::assertInstanceOf(Cassandra\Bigint::class, self::select('user_name, points', 1)[0]->points);
        self::assertSame(4, self::select('user_name, points', 1, ['plain_values' => true])[0]->points);
    }

    public function testLaterPagesGiveObjectsAndOtherCallsStillGiveArrays(): void
    {
        $query = 'SELECT user_name FROM players WHERE k IN (1, 2, 3)';
        $rows = self::session()->execute($query, ['row_class' => Player::class, 'page_size' => 1]);

        self::assertSame(['Ann', 'Bo', 'Cy'], array_column([...$rows->stream()], 'userName'));
        self::assertSame('Bo', $rows->nextPage()->first()->userName);
        self::assertSame($rows[0], $rows->first());
        self::assertSame(['user_name' => 'Ann'], self::session()->execute($query)->first());
    }

    /** @dataProvider mismatches */
    public function testAMismatchNamesTheColumnAndTheProperty(string $columns, int $key, string $message): void
    {
        $thrown = Expect::throws(DomainException::class, $message, self::select($columns, $key)->first(...));

        self::assertStringNotContainsString('secret', $thrown->getMessage());
    }

    public static function mismatches(): iterable
    {
        [$player, $address] = [Player::class, Address::class];

        yield [
            'level AS user_name',
            1,
            "column \"user_name\" into {$player}::\$userName of type string: a column of type int is read as int",
        ];
        yield [
            'user_name, points AS level',
            1,
            "column \"level\" into {$player}::\$level of type float: a column of type bigint",
        ];
        yield ['user_name, level', 3, "column \"level\" into {$player}::\$level of type float: it is null"];
        yield ['user_name, suit', 3, "column \"suit\" into {$player}::\$suit of type ?" . Suit::class . ': no case'];
        yield ['user_name, home', 3, "column \"home.city\" into {$address}::\$city of type string: it is null"];
        yield ['user_name, k', 1, "{$player} has no property for column \"k\""];
        yield ['id, level', 1, "no column for {$player}::\$userName among \"id\", \"level\""];
    }

    public function testAConstructorsExceptionReachesTheLoop(): void
    {
        Expect::throws(\LengthException::class, 'needs a name', static fn() => [...self::select('user_name', 4)]);
    }

    public function testOnlyAConcreteClassOfTheProgramWillDo(): void
    {
        foreach (['Missing', Entity::class, Suit::class, \Countable::class, Rows::class, 5] as $class) {
            Expect::throws(InvalidArgumentException::class, 'row_class must be', static fn() => self::select('id', 1, [
                'row_class' => $class,
            ]));
        }
    }

    private static function select(string $columns, int $key, array $options = []): Rows
    {
        return self::session()
            ->execute("SELECT {$columns} FROM players WHERE k = {$key}", $options + ['row_class' => Player::class]);
    }
}
