<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Values;

use Cassandra\Bigint;
use Cassandra\Collection;
use Cassandra\Decimal;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Map;
use Cassandra\Set;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use Cassandra\Timeuuid;
use Cassandra\Tuple;
use Cassandra\Type;
use Cassandra\UserTypeValue;
use Cassandra\Uuid;
use PHPUnit\Framework\TestCase;

final class ContainerTest extends TestCase
{
    public function testElementsMustBeOfExactlyTheDeclaredType(): void
    {
        foreach ([['bigint', 1], ['double', 1], ['int', '1'], ['uuid', new Timeuuid()], ['blob', 'x']] as [
            $type,
            $value,
        ]) {
            Expect::throws(InvalidArgumentException::class, 'argument must be', static fn() => (new Collection(
                $type,
            ))->add($value));
            Expect::throws(InvalidArgumentException::class, 'argument must be', static fn() => (new Set($type))->has(
                $value,
            ));
        }
    }

    public function testANestedContainerOfAnotherTypeIsRefused(): void
    {
        $list = new Collection(Type::set(Type::int()));
        Expect::throws(
            InvalidArgumentException::class,
            'must be a set<int>, a set<text> given',
            static fn() => $list->add(new Set('int'), new Set('text')),
        );
        self::assertCount(0, $list);
    }

    public function testOnlyTuplesAndUserTypesHoldNull(): void
    {
        Expect::throws(InvalidArgumentException::class, 'inside collections', static fn() => (new Collection(
            'int',
        ))->add(null));
        Expect::throws(InvalidArgumentException::class, 'inside sets', static fn() => (new Set('int'))->add(null));
        Expect::throws(InvalidArgumentException::class, 'Invalid key', static function (): void {
            $map = new Map('int', 'int');
            $map[] = 1;
        });
        self::assertSame([null, 'x'], Type::tuple(Type::int(), Type::text())->create(null, 'x')->values());
        self::assertSame(['a' => null], (new UserTypeValue(['a' => 'int']))->values());
    }

    public function testRemovingFromAListMovesLaterElementsDown(): void
    {
        $list = Type::collection(Type::text())->create('a', 'b', 'c');
        self::assertSame([true, false, false], [$list->remove(0), $list->remove(2), $list->remove(-1)]);
        self::assertSame(['b', 1, null, ['b', 'c']], [
            $list->get(0),
            $list->find('c'),
            $list->get(2),
            iterator_to_array($list),
        ]);
    }

    public function testAListFindsTextExactlyAndAnObjectByItsString(): void
    {
        $uuid = new Uuid();
        self::assertSame(1, Type::collection(Type::text())->create('1e1', '10')->find('10'));
        self::assertSame(
            1,
            Type::collection(Type::uuid())
                ->create(new Uuid(), $uuid)
                ->find((string) $uuid),
        );
    }

    public function testSetsAndMapsKeepTheOrderOfInsertion(): void
    {
        $set = Type::set(Type::int())->create(3, 1, 2, 3);
        $set->remove(1);
        $set->add(1);
        self::assertSame([3, 2, 1], iterator_to_array($set));

        $map = Type::map(Type::text(), Type::int())->create('b', 1, 'a', 2, 'b', 3);
        self::assertSame([['b', 'a'], [3, 2]], [$map->keys(), $map->values()]);
    }

    public function testAMapIsAnArrayWithObjectsForKeys(): void
    {
        $map = new Map('bigint', 'int');
        $map[new Bigint(1)] = 0;
        self::assertSame([0, true, true, 'none'], [
            $map[new Bigint(1)],
            isset($map[new Bigint(1)]),
            empty($map[new Bigint(1)]),
            $map[new Bigint(2)] ?? 'none',
        ]);
        foreach ($map as $key => $_) {
            unset($map[$key]);
        }
        self::assertCount(0, $map);
    }

    public function testEqualValuesAreOneElement(): void
    {
        $ints = Type::set(Type::int());
        self::assertCount(1, Type::set($ints)->create($ints->create(5, 900), $ints->create(900, 5)));
        self::assertCount(2, Type::set(Type::decimal())->create(
            new Decimal('1.0'),
            new Decimal('1.00'),
            new Decimal('0.0'),
            new Decimal('0e5'),
        ));
        self::assertCount(3, Type::set(Type::double())->create(NAN, NAN, 0.0, -0.0));
    }

    public function testOrderCountsOnlyForLists(): void
    {
        [$list, $set, $map] = [
            Type::collection(Type::int()),
            Type::set(Type::int()),
            Type::map(Type::int(), Type::int()),
        ];
        self::assertFalse($list->create(1, 2) == $list->create(2, 1));
        self::assertTrue($set->create(1, 2) == $set->create(2, 1));
        self::assertTrue($map->create(1, 2, 3, 4) == $map->create(3, 4, 1, 2));
        self::assertFalse($map->create(1, 2, 3, 4) == $map->create(1, 4, 3, 2));
        self::assertFalse(new Set('int') == new Set('text'));
    }

    public function testNestedLoopsAreIndependent(): void
    {
        foreach ([
            Type::collection(Type::int())->create(1, 2),
            Type::set(Type::int())->create(1, 2),
            Type::map(Type::int(), Type::int())->create(8, 1, 9, 2),
            Type::tuple(Type::int(), Type::int())->create(1, 2),
            Type::userType('a', Type::int(), 'b', Type::int())->create('a', 1, 'b', 2),
        ] as $container) {
            $pairs = [];
            foreach ($container as $outer) {
                foreach ($container as $inner) {
                    $pairs[] = "{$outer}{$inner}";
                }
            }
            self::assertSame(['11', '12', '21', '22'], $pairs);

            self::assertSame(1, $container->current());
            $container->next();
            $container->next();
            self::assertSame([false, null, null], [$container->valid(), $container->current(), $container->key()]);
        }
    }

    public function testRemovingDuringALoopSkipsNothing(): void
    {
        $set = Type::set(Type::int())->create(...range(0, 99));
        $seen = [];
        foreach ($set as $index => $element) {
            $seen[$index] = $element;
            $set->remove($element);
        }
        self::assertSame([range(0, 99), []], [$seen, $set->values()]);
    }

    public function testAMapAgreesWithAnArrayUnderRandomChanges(): void
    {
        mt_srand(7);
        [$map, $array] = [new Map('int', 'int'), []];
        foreach (range(1, 2000) as $step) {
            $key = mt_rand(0, 40);
            if (mt_rand(0, 1) === 0) {
                $map[$key] = $step;
                $array[$key] = $step;
            } else {
                unset($map[$key], $array[$key]);
            }
            self::assertSame([$array, count($array), $array[7] ?? null], [
                iterator_to_array($map),
                count($map),
                $map[7],
            ]);
        }
    }

    public function testLoopingOverAUserTypeLeavesItUnchanged(): void
    {
        $value = Type::userType('street', Type::text(), 'zip', Type::int())->create('zip', 1);
        foreach (range(1, 3) as $_) {
            self::assertSame(['street' => null, 'zip' => 1], iterator_to_array($value));
        }
        Expect::throws(InvalidArgumentException::class, "Invalid name 'Zip'", static fn() => $value->get('Zip'));
    }

    public function testATupleHasAFixedSize(): void
    {
        self::assertCount(2, new Tuple(['int', Type::text()]));
        Expect::throws(InvalidArgumentException::class, 'out of bounds', static fn() => (new Tuple(['int']))->set(
            -1,
            1,
        ));
        Expect::throws(InvalidArgumentException::class, 'Expected 1 arguments', static fn() => Type::tuple(
            Type::int(),
        )->create(1, 2));
    }

    public function testReferencesInArgumentsAreFollowed(): void
    {
        $name = 'int';
        self::assertSame('tuple<int>', (string) (new Tuple([&$name]))->type());
    }

    public function testElementsCountAgainstTheMemoryLimit(): void
    {
        $php = Process::php(
            '$set = new Cassandra\Set("int"); for ($i = 0; $i < 1e6; $i++) $set->add($i);',
            ['memory_limit' => '4M'],
            ['USE_ZEND_ALLOC' => '1'],
        );
        self::assertSame(255, $php->status);
        self::assertStringContainsString('Allowed memory size', $php->stdout . $php->stderr);
    }
}
