<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use function intdiv;
use function ord;
use function strlen;

/**
 * The loops that use a result. Each gives a sum that depends on every value it reads, so that no
 * client is fast by leaving work undone. All clients share them, and the dataset gives the right sum.
 */
final class Read
{
    public static function user(array $row): int
    {
        return (
            $row['id']
            + $row['age']
            + strlen($row['name'])
            + strlen($row['email'])
            + (int) $row['score']
            + (int) $row['active']
        );
    }

    public static function oneColumn(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['id'];
        }

        return $sum;
    }

    public static function plain(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'] + strlen($row['name']) + strlen($row['email']);
            $sum += (int) $row['score'] + (int) $row['active'];
        }

        return $sum;
    }

    /** For clients that give a uuid and a decimal as strings, and a timestamp and a bigint as ints. */
    public static function rich(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'] + strlen($row['name']) + strlen($row['email']);
            $sum += (int) $row['score'] + (int) $row['active'];
            $sum += ord($row['owner'][35]) + intdiv($row['created'], 1000) + $row['views'] + strlen($row['price']);
        }

        return $sum;
    }

    /** For clients that give the timestamp as a date-time instead. */
    public static function richDateTimes(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'] + strlen($row['name']) + strlen($row['email']);
            $sum += (int) $row['score'] + (int) $row['active'];
            $sum += ord($row['owner'][35]) + $row['created']->getTimestamp() + $row['views'] + strlen($row['price']);
        }

        return $sum;
    }

    /** For clients that give those four as objects. */
    public static function richObjects(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'] + strlen($row['name']) + strlen($row['email']);
            $sum += (int) $row['score'] + (int) $row['active'];
            $sum += ord($row['owner']->uuid()[35]) + $row['created']->time() + $row['views']->toInt();
            $sum += strlen((string) $row['price']);
        }

        return $sum;
    }

    public static function collections(iterable $rows): int
    {
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'];
            foreach ($row['tags'] as $tag) {
                $sum += strlen($tag);
            }
            foreach ($row['readings'] as $reading) {
                $sum += $reading;
            }
            foreach ($row['counts'] as $name => $count) {
                $sum += strlen($name) + $count;
            }
        }

        return $sum;
    }
}
